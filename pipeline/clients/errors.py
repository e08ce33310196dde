"""The one error that the clients of optional services raise."""

from pipeline.i18n import ExplainedError, Text


class ServiceError(ExplainedError):
    """A service failed. The text quotes neither the request nor the reply: both hold secrets."""

    def __init__(self, reason: Text, *, answered: bool = False) -> None:
        super().__init__(reason)
        self.answered = answered  # True if the server replied, False if it was out of reach
