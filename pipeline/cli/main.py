"""Gathers the commands. Each imports what it needs when it runs, so that all start quickly."""

import typer

from pipeline.cli import client, operate, parse, plan

app = typer.Typer(
    help="Send a magnet link; find the film in your Jellyfin or Plex library.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, secrets among them
)
for commands in (operate, client, parse, plan):
    app.add_typer(commands.app)
