"""Which work a doubted torrent holds: the LLM may propose it, and only the files may settle it."""

import re

from pipeline.i18n import ExplainedError, Text, text
from pipeline.recognition.evidence.case import Case, label, noting, titles_of
from pipeline.recognition.evidence.lookup import Lookup, names_of, years_of
from pipeline.recognition.evidence.numbering import misfit, numbers, whole_seasons
from pipeline.recognition.evidence.sources import Reader, Reading, Record
from pipeline.recognition.evidence.titles import among, words_after
from pipeline.recognition.model import Plan, Role, Work

_ANY_TITLE = "Untitled"
_AFTER_A_SERIES = re.compile(r"|s\d+(?:e\d+)*|\d+[xх]\d+|ep?\d+|\d{2,4}|season|sezon|сезон")


def consult(case: Case, llm: Reader, deadline: float) -> tuple[Reading | None, list[Text]]:
    """The LLM's reading, if there is something that it could help with, and what to say of it."""
    plan = case.offline
    if (plan.sure and not case.hint_unread) or len(plan.works) > 1:
        return None, []
    if not (plan.entries or case.supposing(title=_ANY_TITLE).entries):
        return None, []  # a fake, an archive or music: no title would make it shelvable
    try:
        reading = llm.identify(case.release, case.correction.hint, deadline=deadline)
    except ExplainedError as error:
        return None, [text("The LLM was not used: {cause}", cause=error.reason)]
    return reading, [] if reading else [text("The LLM could not tell what this is.")]


def propose(case: Case, reading: Reading) -> Plan:
    """The offline plan with the LLM's reading as its proposal or a candidate. Doubts stay."""
    offline = case.offline
    supposed = case.supposing(
        kind=reading.kind,
        title=reading.title,
        year=reading.year,
        # Files that number their own seasons know better, unless the person says otherwise.
        season=reading.season if case.hint_unread else None,
    )
    videos = {entry.source for entry in supposed.entries if entry.role is Role.VIDEO}
    plain = offline if offline.entries else case.supposing(title=reading.title)
    other_kind = plain.works and supposed.works and plain.works[0].kind != supposed.works[0].kind
    if len(supposed.works) != 1 or not supposed.entries or (other_kind and len(videos) > 1):
        return noting(offline, reasons=[text("The LLM's answer does not fit the files.")])

    [work] = supposed.works
    if offline.entries and _agree(offline, supposed):
        return noting(offline, reasons=[text("The LLM reads it the same way.")])
    reasons = [text("The LLM suggests {title}.", title=label(work))]
    if offline.entries and not case.hint_unread:
        return noting(offline, reasons=reasons, candidates=[work])
    proposal = supposed.model_copy(
        update={name: getattr(offline, name) for name in ("reasons", "doubts", "warnings")}
    )
    return noting(
        proposal,
        reasons=reasons,
        doubts=[*supposed.doubts, text("This proposal is the LLM's. Check it before approving.")],
        candidates=[*offline.candidates, *(offline.works if offline.entries else ())],
    )


def follow_id(case: Case, lookup: Lookup) -> Plan | None:
    """The plan for a person who gave a TMDB id in place of a title."""
    word = case.word
    if not word.tmdb_id or word.title or case.offline.sure:
        return None
    works = case.offline.works or case.supposing(title=_ANY_TITLE).works
    kind = word.kind or (works[0].kind if works else None)  # films and series share numbers
    if kind and (record := lookup.record(kind, word.tmdb_id)):
        return case.supposing(title=record.work.title, year=record.work.year)
    return None


def settle(case: Case, reading: Reading | None, lookup: Lookup) -> Plan | None:
    """The plan without its doubt about the title, if the catalogue and the files agree on one.

    Only the title is supposed, so a doubt about anything else comes back from the planner.
    """
    offline = case.offline
    if offline.sure or case.hint_unread or case.word.title or case.word.tmdb_id:
        return None
    if len(offline.works) > 1 or offline.warnings:
        return None
    rivals = (*(offline.works if offline.entries else ()), *offline.candidates)
    suggested = [reading.title] if reading and reading.title else []
    for title in dict.fromkeys([*suggested, *(work.title for work in rivals)]):
        plan = case.supposing(title=title)
        if len(plan.works) != 1 or len(plan.doubts) >= len(offline.doubts):
            continue
        work = Work(kind=plan.works[0].kind, title=title, year=plan.works[0].year)
        records = lookup.namesakes(work, numbers(plan.entries))
        if len(records) != 1:
            continue
        [record] = records
        if _tied_to_files(case, plan, record) and all(_is(rival, record, plan) for rival in rivals):
            return _confirmed(case, plan, record, by_llm=title in suggested)
    return None


def _confirmed(case: Case, plan: Plan, record: Record, *, by_llm: bool) -> Plan:
    reasons = [text("The LLM suggests {title}.", title=plan.works[0].title)] if by_llm else []
    reasons.append(
        text(
            "TMDB confirms {title}: the files bear its title, and the year or the episodes fit.",
            title=label(record.work),
        )
    )
    work = plan.works[0].model_copy(update={"tmdb_id": record.work.tmdb_id})
    # The planner's new reasons would credit the title to a person.
    update = {"works": (work,), "reasons": (*case.offline.reasons, *reasons)}
    return plan.model_copy(update=update)


def _tied_to_files(case: Case, plan: Plan, record: Record) -> bool:
    """Each video's path begins a name with a whole title, and the year or the counts fit."""
    held = numbers(plan.entries)
    years = years_of(record, held)
    series = record.work.kind == "series"
    if series and (misfit(held, record) or not (years & case.years or whole_seasons(held, record))):
        return False
    titles = names_of(record)
    spelled: dict[str, bool] = {}

    def spells(name: str) -> bool:
        if name not in spelled:
            # What follows shows that the title is whole: "Alien" also begins "Alien.Dead.1979".
            spelled[name] = any(
                _AFTER_A_SERIES.fullmatch(word) if series else word in map(str, years)
                for word in words_after(name, titles)
            )
        return spelled[name]

    videos = [entry.source for entry in plan.entries if entry.role in (Role.VIDEO, Role.DISC)]
    return bool(videos) and all(any(map(spells, path.split("/"))) for path in videos)


def _is(rival: Work, record: Record, plan: Plan) -> bool:
    """Whether another reading of the torrent is this same work under another name."""
    return (
        rival.kind == record.work.kind
        and rival.year in {None, *years_of(record, numbers(plan.entries))}
        and any(among(title, names_of(record)) for title in titles_of(rival))
    )


def _agree(offline: Plan, supposed: Plan) -> bool:
    old, new = offline.works[0], supposed.works[0]
    return (
        (old.kind, old.year) == (new.kind, new.year)
        and among(new.title, titles_of(old))
        and numbers(offline.entries) == numbers(supposed.entries)
    )
