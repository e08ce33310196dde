"""One thin file for each actor: read, decide, write."""
