"""The rule-based namer: a short title for a torrent in qBittorrent and in chats."""

from pipeline.recognition.names.tracker import read_tracker_title


def display_name(context: str, source_name: str | None) -> str:
    for line in context.splitlines()[:10]:
        if parsed := read_tracker_title(line[:500]):
            return f"{parsed.title} ({parsed.year})"
    return (source_name or "")[:100]
