"""Outside services, one file each, with our own types out."""
