"""The `magshelf` command."""
