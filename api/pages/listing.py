"""The front page: the box that takes links, and the list."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from starlette.responses import Response

from api.pages.status import open_incidents
from api.pages.visit import A_YEAR, Visit
from api.schemas import MAX_QUERY
from pipeline.i18n import text
from pipeline.intake.ingest import ingest
from pipeline.intake.submission import read_submission
from pipeline.lifecycle.states import Group, State, group_of
from pipeline.views import DownloadView, views

PAGE = 30
WELCOME_COOKIE = "magshelf_welcomed"

_GROUPS = {group.value: group for group in Group}
_CURSOR = re.compile(r"([0-2])-([0-9]{1,18})")  # a section, and the id to go on below, or 0
_HEADINGS = (text("Needs you"), text("In progress"), text("Earlier"))


@dataclass(frozen=True)
class Section:
    rank: int
    items: list[DownloadView]


def _rank(state: str) -> int:
    if state == State.REVIEW or group_of(state) == Group.PROBLEM:
        return 0
    return 1 if group_of(state) == Group.ACTIVE else 2


def _sections(visit: Visit, states: Collection[str], words: str) -> tuple[list[Section], str]:
    """One page, newest first within each section, and the cursor of the next."""
    cursor = _CURSOR.fullmatch(visit.query.get("from", ""))
    first, before = (int(cursor[1]), int(cursor[2])) if cursor else (0, 0)
    sections: list[Section] = []
    room = PAGE
    for rank in range(first, len(_HEADINGS)):
        if wanted := [state for state in states if _rank(state) == rank]:
            page = visit.services.store.search.page(
                states=wanted, words=words, before=before or None, limit=max(room, 1)
            )
            if page.items and not room:
                return sections, f"{rank}-0"
            if page.items:
                sections.append(Section(rank, views(visit.services, page.items, visit.language)))
                room -= len(page.items)
            if page.next:
                return sections, f"{rank}-{page.next}"
        before = 0
    return sections, ""


def show(visit: Visit, status: int = 200, **added: object) -> Response:
    group = _GROUPS.get(visit.query.get("group", ""))
    words = visit.query.get("q", "")[:MAX_QUERY].strip()
    by_state = visit.services.store.search.count_states()
    counts: Counter[Group] = Counter()
    for state, count in by_state.items():
        counts[group_of(state)] += count
    shown = [state for state in by_state if group in (None, group_of(state))]
    sections, onward = _sections(visit, shown, words)
    return visit.render(
        "list.html",
        status,
        groups=list(Group),
        group=group,
        words=words,
        counts=counts,
        headings=_HEADINGS,
        sections=sections,
        onward=onward,
        gave_up=visit.services.store.search.count_retryable(),
        incidents=open_incidents(visit),
        welcome=WELCOME_COOKIE not in visit.request.cookies,
        **{"taken": [], "rejected": []} | added,
    )


def add(visit: Visit) -> Response:
    source, note = visit.form.get("source", ""), visit.form.get("context", "")
    submission = read_submission(source, visit.files, note)
    taken = ingest(visit.services, submission, origin="web")
    status = 200 if taken else 422
    if visit.is_htmx:
        return visit.render("added.html", status, taken=taken, rejected=submission.rejected)
    return show(visit, status, taken=taken, rejected=submission.rejected)


def dismiss_welcome(visit: Visit) -> Response:
    response = visit.done(text("The status page has all this whenever you need it."), "/")
    return visit.remember(response, WELCOME_COOKIE, "1", A_YEAR)
