"""Gives each work of a plan its canonical name, and doubts what the catalogue contradicts."""

from dataclasses import dataclass, field

from pipeline.i18n import Text, text
from pipeline.recognition.evidence.case import Case, label, noting, titles_of
from pipeline.recognition.evidence.lookup import Lookup, Unavailable, years_of
from pipeline.recognition.evidence.numbering import misfit, numbers, spread
from pipeline.recognition.evidence.sources import Record
from pipeline.recognition.evidence.titles import closest
from pipeline.recognition.model import Entry, Plan, Work


@dataclass
class _Findings:
    reasons: list[Text] = field(default_factory=list)
    doubts: list[Text] = field(default_factory=list)
    candidates: list[Work] = field(default_factory=list)
    moved: dict[str, Entry] = field(default_factory=dict)


def cross_check(case: Case, plan: Plan, lookup: Lookup) -> Plan:
    """Raises Unavailable, unless a doubt has been found by then: that one is kept."""
    entries: list[list[Entry]] = [[] for _ in plan.works]
    for entry in plan.entries:
        entries[entry.work].append(entry)
    found = _Findings()
    works = list(plan.works)
    try:
        for index, work in enumerate(plan.works):
            if entries[index]:
                works[index] = _check(case, work, entries[index], lookup, found)
    except Unavailable:
        if not found.doubts:
            raise
    moved = tuple(found.moved.get(entry.source, entry) for entry in plan.entries)
    return noting(
        plan.model_copy(update={"works": tuple(works), "entries": moved}),
        reasons=found.reasons,
        doubts=found.doubts,
        # A candidate names a whole torrent, so it cannot stand for one film of a collection.
        candidates=found.candidates if len(works) == 1 else (),
    )


def _check(case: Case, work: Work, entries: list[Entry], lookup: Lookup, found: _Findings) -> Work:
    said = [case.word, *filter(None, (case.word.files.get(entry.source) for entry in entries))]
    title_said, year_said = any(s.title for s in said), any(s.year for s in said)
    records = _matches(case, work, entries, lookup)
    if not records:
        found.reasons.append(text("TMDB has no match for {title}.", title=label(work)))
        if work.tmdb_id and not title_said:
            found.doubts.append(unknown_id(work.tmdb_id))
        return work
    if len(records) > 1:
        namesakes = text(
            "TMDB has several works called {title}: {works}.",
            title=work.title,
            works=", ".join(f"{label(r.work)} [tmdbid-{r.work.tmdb_id}]" for r in records),
        )
        (found.reasons if title_said else found.doubts).append(namesakes)
        found.candidates += [record.work for record in records]
        return work

    [record] = records
    found.reasons.append(
        text(
            "TMDB knows it as {title}, id {id}.",
            title=label(record.work),
            id=record.work.tmdb_id or 0,
        )
    )
    _check_numbers(case, entries, record, found)
    canonical = filter(None, (record.work.title, record.native))
    title = work.title if title_said else closest(work.title, canonical)
    # A title that a person overruled by picking an id could lead to another work's folder.
    known = titles_of(record.work) + (() if work.tmdb_id else titles_of(work))
    return Work(
        kind=work.kind,
        title=title,
        year=work.year if year_said else record.work.year or work.year,
        other_titles=tuple(other for other in dict.fromkeys(known) if other != title),
        tmdb_id=record.work.tmdb_id,
    )


def unknown_id(tmdb_id: int) -> Text:
    return text(
        "TMDB has nothing of this kind with id {id}. Check the id and the kind.", id=tmdb_id
    )


def _matches(case: Case, work: Work, entries: list[Entry], lookup: Lookup) -> list[Record]:
    if work.tmdb_id:
        record = lookup.record(work.kind, work.tmdb_id)
        return [record] if record else []
    held = numbers(entries)
    records = lookup.namesakes(work, held)
    if work.kind == "series" and work.year is None:
        # The plan drops a later season's year, which still tells namesakes apart.
        records = [r for r in records if years_of(r, held) & case.years] or records
    return sorted(records, key=lambda record: misfit(held, record) is not None)


def _check_numbers(case: Case, entries: list[Entry], record: Record, found: _Findings) -> None:
    if case.word.season is not None:
        return
    numbered = {
        path
        for path, said in case.word.files.items()
        if said.season is not None or said.episodes is not None
    }
    entries = [entry for entry in entries if (entry.video or entry.source) not in numbered]
    if not (doubt := misfit(numbers(entries), record)):
        return
    if moved := spread(entries, record, case.description):
        found.moved |= moved
        found.reasons.append(
            text("The episodes are numbered straight through; TMDB's counts give their seasons.")
        )
    else:
        found.doubts.append(doubt)
        found.candidates.append(record.work)
