class LaunchError(Exception):
    """Something that stops the start. The message names the cause and the next step."""
