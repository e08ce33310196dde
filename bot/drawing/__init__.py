"""From a screen to the text and buttons that show it now, in its reader's language."""

from typing import Any

import structlog

from bot.conversation import Conversation
from bot.drawing import card, help, lists, notices, status
from bot.screens import (
    Card,
    Digest,
    Help,
    Listing,
    Moved,
    Notice,
    Prompt,
    Screen,
    Status,
    Summary,
    Words,
    read_screen,
)
from bot.sheet import Sheet
from pipeline.i18n import ExplainedError, text
from pipeline.store.database import Unavailable

log = structlog.get_logger()


def draw(conversation: Conversation, stored: dict[str, Any]) -> Sheet:
    sheet = Sheet(conversation.person.language)
    try:
        _draw(sheet, conversation, read_screen(stored))
    except ExplainedError as error:
        why = error.reason
    except Unavailable:
        raise
    except Exception:  # or this message would hold up its chat for ever
        log.exception("a message could not be drawn")
        why = text("Something went wrong on my side; the log has the details. Try again.")
    else:
        return sheet
    sheet = Sheet(conversation.person.language)
    sheet.line(why)
    return sheet


def _draw(sheet: Sheet, conversation: Conversation, screen: Screen) -> None:
    match screen:
        case Words():
            for line in screen.lines:
                sheet.gap()
                sheet.line(line)
        case Help():
            help.draw_help(sheet, conversation.person)
        case Card():
            card.draw_card(sheet, conversation, screen)
        case Moved():
            card.draw_moved(sheet, conversation.download(screen.download))
        case Prompt():
            card.draw_prompt(sheet, conversation.download(screen.download), screen)
        case Notice():
            notices.draw_notice(sheet, conversation, screen)
        case Digest():
            notices.draw_digest(sheet, conversation, screen)
        case Summary():
            lists.draw_summary(sheet, conversation, screen)
        case Listing():
            lists.draw_listing(sheet, conversation, screen)
        case Status():
            status.draw_status(sheet, conversation, screen)
