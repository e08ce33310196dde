"""Telegram's HTML: a few tags, four named entities, and no mercy for anything else."""

import html
import re

_TAGS = {"b", "i", "u", "s", "a", "code", "pre", "blockquote", "tg-spoiler"}
_TOKEN = re.compile(
    r"""<(?P<close>/?)(?P<tag>[a-z-]+)(?: [a-z-]+="[^"<>]*")*>"""
    r"|(?P<entity>&(?:lt|gt|amp|quot|#\d+|#x[0-9a-f]+);)|(?P<bare>[<>&])|[^<>&]+"
)


class BadMarkup(Exception):
    pass


def parse_html(source):
    """The text that a reader sees."""
    seen, open_tags = [], []
    for token in _TOKEN.finditer(source):
        if token["bare"]:
            raise BadMarkup(f"unescaped {token[0]} at {token.start()}")
        if not token["tag"]:
            seen.append(html.unescape(token[0]) if token["entity"] else token[0])
        elif token["tag"] not in _TAGS:
            raise BadMarkup(f"unsupported tag {token[0]}")
        elif not token["close"]:
            open_tags.append(token["tag"])
        elif not open_tags or open_tags.pop() != token["tag"]:
            raise BadMarkup(f"unmatched {token[0]}")
    if open_tags:
        raise BadMarkup(f"unclosed <{open_tags[-1]}>")
    return "".join(seen)
