"""Who gets in, what each may touch, and who hears of what."""

from dataclasses import dataclass

from pipeline.i18n import Language
from pipeline.lifecycle.download import Download
from pipeline.lifecycle.notices import Event
from pipeline.settings import Settings, TelegramSettings
from pipeline.store.telegram import Chat


@dataclass(frozen=True)
class Person:
    id: int
    admin: bool
    language: Language

    @classmethod
    def of(cls, chat: Chat, settings: Settings) -> "Person":
        spoken: dict[str, Language] = {"en": "en", "ru": "ru"}
        language = spoken.get((chat.language or "").lower().partition("-")[0], settings.language)
        return cls(chat.id, chat.id in settings.telegram.admins, language)

    @property
    def scope(self) -> int | None:
        """The author to whom their lists are limited."""
        return None if self.admin else self.id

    def may_see(self, download: Download) -> bool:
        return self.admin or download.author == self.id


def admitted(settings: TelegramSettings) -> set[int]:
    return {*settings.users, *settings.admins}


def audience(settings: TelegramSettings, event: str, author: int | None) -> set[int]:
    """An author who is no longer admitted counts as none, so that no failure goes unheard."""
    if author is None or author not in admitted(settings):
        return set(settings.admins)
    return {author, *settings.admins} if event == Event.REVIEW else {author}
