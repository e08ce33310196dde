"""What a person does to a download. Whatever takes something away is asked about first."""

from collections.abc import Callable

from starlette.responses import Response

from api.endpoints import download_id
from api.pages.visit import Visit
from pipeline import commands
from pipeline.i18n import Text, text
from pipeline.lifecycle import transitions as moves
from pipeline.lifecycle.download import Download
from pipeline.views import views

STALE = text("The download has moved on, and that can no longer be done.")


def act(visit: Visit, said: Text, command: Callable[..., Download], **options: object) -> Response:
    download = command(visit.services, download_id(visit.request), **options)
    return visit.done(said, f"/downloads/{download.id}")


def approve(visit: Visit) -> Response:
    seen = visit.form.get("revision", "")[:9]
    revision = int(seen) if seen.isdecimal() else 0
    return act(visit, text("The plan is approved."), commands.approve, revision=revision)


def retry(visit: Visit) -> Response:
    return act(visit, text("Trying it again."), commands.retry)


def retry_all(visit: Visit) -> Response:
    count = len(commands.retry_all(visit.services))
    return visit.done(text("Downloads being tried again: {count}.", count=count), "/")


def relink(visit: Visit) -> Response:
    return act(visit, text("It is on its way back to the library."), commands.relink)


def cancel(visit: Visit) -> Response:
    return act(visit, text("The download is cancelled."), commands.cancel)


def undo(visit: Visit) -> Response:
    return act(visit, text("It is being taken out of the library."), commands.undo)


def remove(visit: Visit) -> Response:
    asked = {part: part in visit.form for part in ("torrent", "data", "library")}
    return act(visit, text("The download is removed."), commands.remove, **asked)


def ask_cancel(visit: Visit) -> Response:
    return _ask(visit, "cancel")


def ask_undo(visit: Visit) -> Response:
    return _ask(visit, "undo")


def ask_remove(visit: Visit) -> Response:
    return _ask(visit, "remove")


def _ask(visit: Visit, action: str) -> Response:
    store, download = visit.services.store, visit.download()
    (shown,) = views(visit.services, [download], visit.language)
    if action not in shown.actions:
        raise commands.Refused(STALE)
    links = store.journal.of(download.id)
    going = [link.target for link in store.journal.unclaimed(download.id, links) if link.ours]
    planning = store.plans.get(download.id)
    return visit.render(
        f"ask_{action}.html",
        d=shown,
        row=download,
        going=going,
        staying=len(links) - len(going),
        downloaded=[file for file in planning.files if file.wanted] if planning else [],
        cancels=download.state in moves.CANCEL.sources,
    )
