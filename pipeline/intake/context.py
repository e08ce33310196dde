"""The context of a download: the sender's own words, then what the link tells cheaply.

It goes into LLM prompts and API replies, so it never holds a passkey.
"""

from collections.abc import Iterable

from pipeline.intake.magnets import Magnet
from pipeline.intake.scrubbing import host_of, scrub, secrets_in, without

__all__ = ["MAX_OWN_TEXT", "build_context", "clip", "own_words", "room_beside", "scrub"]

MAX_OWN_TEXT = 2000  # characters
MAX_HOSTS = 10

_CUT = "\n…\n"


def own_words(text: str) -> str:
    """Scrubbed, without empty lines or runs of spaces, and short enough for a context."""
    lines = (" ".join(line.split()) for line in scrub(text).split("\n"))
    return clip("\n".join(filter(None, lines)), MAX_OWN_TEXT)


def clip(text: str, limit: int) -> str:
    """Keep both ends of a long text: the title opens a post, or stands next to its link."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return text[: limit - tail - len(_CUT)] + _CUT + text[-tail:]


def room_beside(note: str) -> int:
    """How many characters are left for the text around a link: at least half of them."""
    return max(MAX_OWN_TEXT // 2, MAX_OWN_TEXT - len(note) - 1)


def build_context(known: Magnet, note: str = "", captions: Iterable[str] = ()) -> str:
    """`note` and `captions` are scrubbed already."""
    caption = "\n".join(text for text in dict.fromkeys(captions) if text and text != note)
    caption = clip(caption, room_beside(note))
    own = f"{clip(note, MAX_OWN_TEXT - len(caption) - 1)}\n{caption}".strip() if note else caption
    lines = [without(secrets_in(known.trackers), own)] if own else []
    if known.name:
        lines.append(f"Name: {known.name}")
    if known.size:
        lines.append(f"Size: {_size(known.size)}")
    if known.keywords:
        lines.append(f"Keywords: {known.keywords}")
    hosts = dict.fromkeys(host_of(url.partition("://")[2]) for url in known.trackers)
    if shown := [host for host in hosts if host][:MAX_HOSTS]:
        lines.append(f"Trackers: {', '.join(shown)}")
    return "\n".join(lines)


def _size(size: float) -> str:
    if size < 1024:
        return f"{size} B"
    for unit in ("KiB", "MiB", "GiB"):
        size /= 1024
        if round(size, 1) < 1024:
            return f"{size:.1f} {unit}"
    return f"{size / 1024:.1f} TiB"
