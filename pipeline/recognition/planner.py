"""Reads a whole torrent into a plan, with no network."""

import re

from pipeline.i18n import text
from pipeline.recognition.model import Correction, Entry, Plan, Release, Role, Work
from pipeline.recognition.names import parse_name

_VIDEO = re.compile(r"\.(mkv|mp4|avi)$", re.I)
_EPISODE = re.compile(r"S(\d\d?)E(\d{1,3})", re.I)


def make_plan(release: Release, correction: Correction | None = None) -> Plan:
    """Say what each file is. With any doubts, the plan is only a proposal."""
    correction = correction or Correction()
    videos = [
        file.path
        for file in release.files
        if file.wanted and _VIDEO.search(file.path) and "sample" not in file.path.lower()
    ]
    skipped = {file.path: text("Not a video") for file in release.files}
    if correction.keep:
        return Plan(skipped=skipped)
    unsure = Plan(skipped=skipped, doubts=(text("Nothing names the film or series"),))
    if not videos:
        return unsure
    name = parse_name(videos[0].split("/")[0])
    title, year = correction.title or name.title, correction.year or name.year
    marks = {path: _EPISODE.search(path.rpartition("/")[2]) for path in videos}
    entries = [
        Entry(source=path, work=0, role=Role.VIDEO, season=int(m[1]), episodes=(int(m[2]),))
        for path, m in marks.items()
        if m
    ]
    if title and len(entries) == len(videos):
        work = Work(kind="series", title=title, year=year, tmdb_id=correction.tmdb_id)
    elif title and year and len(videos) == 1:
        work = Work(kind="movie", title=title, year=year, tmdb_id=correction.tmdb_id)
        entries = [Entry(source=videos[0], work=0, role=Role.VIDEO)]
    else:
        return unsure
    for path in videos:
        del skipped[path]
    return Plan(works=(work,), entries=tuple(entries), skipped=skipped)
