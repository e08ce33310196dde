"""A plan in brief: a phone has no room for the table."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from bot.drawing.marks import and_more
from bot.sheet import TITLE_LENGTH, Sheet, Span
from pipeline.i18n import Text, text
from pipeline.recognition.model import Work
from pipeline.recognition.torrents.doubts import UNNAMED
from pipeline.views import PlanView

FOLDERS_SHOWN = 4
_PATH_LENGTH = 200


def work_label(work: Work) -> Text:
    name = f"{work.title} ({work.year})" if work.year else work.title
    if work.kind == "movie":
        return text("Film: {name}", name=name)
    return text("Series: {name}", name=name)


def draw_works(sheet: Sheet, plan: PlanView) -> None:
    if len(plan.works) == 1 and UNNAMED.render(sheet.language) not in plan.doubts:
        sheet.line(Span(work_label(plan.works[0]), limit=TITLE_LENGTH))


def draw_targets(sheet: Sheet, targets: Iterable[str]) -> None:
    """A line for each film or season: its only file, or its folder and what that holds."""
    folders: dict[PurePosixPath, list[PurePosixPath]] = defaultdict(list)
    for target in map(PurePosixPath, sorted(targets)):
        depth = 3 if target.parts[0] == "series" else 2
        folders[PurePosixPath(*target.parent.parts[:depth])].append(target)
    for folder, files in list(folders.items())[:FOLDERS_SHOWN]:
        if len(files) == 1:
            sheet.line("📁 ", Span(str(files[0]), "code", _PATH_LENGTH))
        else:
            count = text("files: {count}", count=len(files))
            sheet.line("📁 ", Span(f"{folder}/", "code", _PATH_LENGTH), " · ", count)
    and_more(sheet, len(folders) - FOLDERS_SHOWN)


def draw_proposal(sheet: Sheet, plan: PlanView) -> None:
    if plan.pending:
        sheet.line(Span(text("Working out what it is…"), "i"))
    elif plan.correction.keep:
        sheet.line(text("It stays in qBittorrent, and nothing goes into the library."))
    else:
        draw_works(sheet, plan)
        draw_targets(sheet, plan.proposal.values())
        skipped = sum(file.target is None for file in plan.files)
        if plan.proposal and skipped:
            sheet.line(text("Files left out: {count}", count=skipped))
