"""The doubts that several stages raise, or that other evidence than the torrent may settle."""

from pipeline.i18n import Text, text
from pipeline.recognition.torrents.draft import shown

UNNAMED = text("Nothing names the film or series. Send its title")
UNCLEAR_KIND = text("The numbered files could be episodes, films or parts of one film. Say which")


def different_works(one: str, other: str) -> Text:
    return text(
        "“{one}” and “{other}” name different works. Pick the right one",
        one=shown(one),
        other=shown(other),
    )


def unproven_series(title: str) -> Text:
    return text("Little suggests that these are episodes of “{title}”. Are they?", title=title)


# The templates of the doubts that the right title answers in full. `UNNAMED` is not among them:
# a catalogue has works called "Video" and "Untitled" too.
ABOUT_THE_TITLE = frozenset({different_works("", "").template, unproven_series("").template})
