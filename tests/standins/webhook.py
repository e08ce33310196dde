"""A receiver of notifications."""

from tests.standins.server import Response, StandIn


class WebhookStandIn(StandIn):
    """`events` holds the payloads that it accepted, in order, repeats included."""

    prefix = "/hook"

    def __init__(self, **switches):
        super().__init__(**switches)
        self.events = []

    def respond(self, request):
        if request.method != "POST":
            return Response(405)
        if request.headers.get_content_type() != "application/json":
            return Response(415)
        self.events.append(request.json)
        return Response(204)
