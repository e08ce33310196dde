"""The forms that correct a plan."""

import re
from typing import Any

from starlette.responses import Response

from api import schemas
from api.pages.actions import STALE, act
from api.pages.visit import Visit
from pipeline import commands
from pipeline.i18n import Text, text
from pipeline.intake.scrubbing import MAX_NAME
from pipeline.lifecycle.states import State
from pipeline.recognition.corrections import replacing
from pipeline.recognition.model import Correction, FileCorrection
from pipeline.views import CORRECTABLE, FileView, PlanView, plan_view, view

_PLANNED = text("The plan is made anew.")
_KINDS = ("movie", "series")
_EPISODES = re.compile(r"[eе]?([0-9]{1,4})(?:[-–—][eе]?([0-9]{1,4}))?")


def _plan(visit: Visit) -> PlanView:
    download = visit.download()
    planning = visit.services.store.plans.get(download.id)
    if planning is None or download.state not in CORRECTABLE:
        raise commands.Refused(STALE)
    return plan_view(download, planning, visit.language)


def _ask(visit: Visit, template: str, **values: Any) -> Response:
    return visit.render(template, d=view(visit.download(), visit.language), **values)


def _apply(visit: Visit, said: Text = _PLANNED, /, **fields: Any) -> Response:
    return act(visit, said, commands.correct, correction=Correction(**fields))


def _number(visit: Visit, field: str, name: Text, low: int, high: int) -> int | None:
    typed = visit.form.get(field, "").strip()
    if not typed:
        return None
    if not (typed.isdecimal() and len(typed) < 11 and low <= int(typed) <= high):
        raise commands.Invalid(
            text("{field}: give a number from {low} to {high}.", field=name, low=low, high=high)
        )
    return int(typed)


def _words(visit: Visit, field: str, name: Text, longest: int) -> str:
    typed = visit.form.get(field, "").strip()
    if len(typed) > longest:
        raise commands.Invalid(
            text("{field}: give at most {count} characters.", field=name, count=longest)
        )
    return typed


def _identity(visit: Visit) -> dict[str, Any]:
    """The fields that a torrent and a single file have in common."""
    return {
        "title": _words(visit, "title", text("Title"), MAX_NAME) or None,
        "year": _number(visit, "year", text("Year"), schemas.FIRST_YEAR, schemas.LAST_YEAR),
        "season": _number(visit, "season", text("Season"), 0, schemas.MAX_NUMBER),
    }


def read_episodes(typed: str) -> tuple[int, ...] | None:
    """From "3", "3, 4" or "E03-E05"."""
    joined = re.sub(r" ?([-–—]) ?", r"\1", " ".join(typed.lower().split()))
    episodes: set[int] = set()
    for part in re.findall(r"[^ ,;]+", joined):
        match = _EPISODES.fullmatch(part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        episodes.update(span)
        if not span or len(episodes) > schemas.MAX_EPISODES:
            raise commands.Invalid(text("Give the episodes as “3”, “3, 4” or “3-5”."))
    return tuple(sorted(episodes)) or None


def correct(visit: Visit) -> Response:
    """Only what changed is sent on, so that a new season keeps the work that was picked."""
    earlier = _plan(visit).correction
    kind = visit.form.get("kind")
    fields = _identity(visit) | {
        "kind": kind if kind in _KINDS else None,
        "hint": _words(visit, "hint", text("Hint"), schemas.MAX_HINT),
        "keep": False,
    }
    changed = {name: value for name, value in fields.items() if value != getattr(earlier, name)}
    if "tmdb_id" in visit.form or changed.keys() & {"title", "kind"}:
        changed["tmdb_id"] = _number(visit, "tmdb_id", text("TMDB id"), 1, 2**31 - 1)
    return _apply(visit, **changed)


def ask_keep(visit: Visit) -> Response:
    return _ask(visit, "ask_keep.html", plan=_plan(visit))


def keep(visit: Visit) -> Response:
    if "off" in visit.form:
        return _apply(visit, keep=False)
    said = text("It is kept without shelving.")
    response = _apply(visit, said, keep=True)
    return (
        act(visit, said, commands.approve) if visit.download().state == State.REVIEW else response
    )


def ask_replace(visit: Visit) -> Response:
    plan = _plan(visit)
    return _ask(visit, "ask_replace.html", clashes=plan.in_the_way, revision=plan.revision)


def replace(visit: Visit) -> Response:
    if "off" in visit.form:
        return _apply(visit, replace=False)
    plan = _plan(visit)
    if visit.form.get("revision") != str(plan.revision):
        raise commands.Refused(text("The plan has changed since you saw it. Look at it again."))
    named = replacing(plan.correction, [file.source for file in plan.files if file.clash])
    return act(visit, _PLANNED, commands.correct, correction=named)


def _file(visit: Visit, plan: PlanView) -> FileView:
    """By its place in the torrent: a form would change the line ends in its name."""
    place = visit.query.get("n", "")[:9]
    if not place.isdecimal() or int(place) >= len(plan.files):
        raise commands.NotFound(text("The torrent has no such file."))
    return plan.files[int(place)]


def ask_file(visit: Visit) -> Response:
    plan = _plan(visit)
    file = _file(visit, plan)
    told = plan.correction.files.get(file.source, FileCorrection())
    return _ask(visit, "ask_file.html", file=file, told=told)


def correct_file(visit: Visit) -> Response:
    role = visit.form.get("role")
    told = FileCorrection(
        skip=role == "skip",
        extra=role == "extra",
        episodes=read_episodes(_words(visit, "episodes", text("Episodes"), schemas.MAX_HINT)),
        replace="replace" in visit.form,
        **_identity(visit),
    )
    return _apply(visit, files={_file(visit, _plan(visit)).source: told})
