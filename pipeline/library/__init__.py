"""The only code that touches the library's files."""
