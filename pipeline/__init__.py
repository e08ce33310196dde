"""Everything between a pasted link and a file in the library."""
