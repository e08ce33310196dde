"""Telling what a message is: a command, links, a word on a plan, or none of these."""

import re
from collections.abc import Sequence
from datetime import datetime

from bot.answering.answer import Answer
from bot.answering.links import Files, has_links, take
from bot.conversation import Conversation
from bot.offers import offered
from bot.screens import Card, Help, Listing, Prompt, Screen, Status, Words, read_screen, subject
from bot.updates import Update
from pipeline import commands
from pipeline.i18n import Text, text
from pipeline.intake import paste
from pipeline.labels import group_label
from pipeline.lifecycle.states import Group, State
from pipeline.recognition.model import Correction
from pipeline.recognition.torrents.hints import read_hint

MAX_HINT = 300
MAX_SEARCH = 200

_COMMAND = re.compile(r"\s*/([a-z]+)(?:@\w+)?(?:\s+|$)(.*)", re.I | re.S)


def answer_message(
    conversation: Conversation, updates: Sequence[Update], files: Files, resumed: datetime | None
) -> Answer:
    command = None if files else _COMMAND.fullmatch(updates[0].text)
    name = command[1].lower() if command else None
    if command and name == "list":
        return Answer([_listing(command[2])])
    if command and has_links(command[2]):  # people who know other bots write /add first
        updates = [updates[0].model_copy(update={"text": command[2]}), *updates[1:]]
    if files or any(has_links(update.text) for update in updates):
        return Answer(take(conversation, updates, files, resumed))
    if command:
        return Answer([Status() if name == "status" else Help()])
    said = paste.tidy(updates[0].text)
    if said and (download_id := _spoken_of(conversation, updates[0], said)):
        return Answer([_correct(conversation, download_id, said)])
    return Answer([Words(lines=[_nothing_to_take(said)])])


def _listing(arguments: str) -> Listing:
    """A group's name, in either language, may come before the words to search for."""
    arguments = " ".join(arguments.split())[:MAX_SEARCH]
    for group in Group:
        label = group_label(group)
        for name in (group.value, label.render("en"), label.render("ru")):
            if named := re.match(rf"{re.escape(name)}(?: |$)", arguments, re.I):
                return Listing(group=group, words=arguments[named.end() :])
    return Listing(words=arguments)


def _spoken_of(conversation: Conversation, update: Update, said: str) -> int | None:
    """The download that the message replies to, or whose question it plainly follows."""
    messages = conversation.store.messages
    if update.reply_to:
        quoted = messages.find(update.chat, update.reply_to)
        return subject(read_screen(quoted.screen)) if quoted else None
    last = messages.last_sent(update.chat)
    if last is None or not (download_id := subject(screen := read_screen(last.screen))):
        return None
    if isinstance(screen, Prompt):
        return download_id
    asked = [d for d in conversation.downloads([download_id]) if d.state == State.REVIEW]
    return download_id if asked and len(said) <= MAX_HINT and read_hint(said) else None


def _correct(conversation: Conversation, download_id: int, hint: str) -> Screen:
    download = conversation.download(download_id)
    if len(hint) > MAX_HINT:
        raise commands.Invalid(text("That is too long. Give only the title, year or season."))
    heard, llm = read_hint(hint), conversation.services.settings.llm.base_url
    if not (heard or llm) and "correct" in offered(download):
        return Prompt(download=download_id, puzzled=True)  # a "thanks" must not spoil a good plan
    commands.correct(conversation.services, download_id, Correction(hint=hint))
    return Card(download=download_id)


def _nothing_to_take(said: str) -> Text:
    """Intake knows a web address or a cut link when it sees one."""
    if said and (why := paste.why_no_link(said)) != paste.why_no_link("hello"):
        return why
    return text("Send me a magnet link, a torrent's hash or a .torrent file. More: /help")
