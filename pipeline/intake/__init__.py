"""From pasted text and .torrent files to recorded downloads."""
