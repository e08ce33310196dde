"""Throw-away real servers for tests. Everything here listens on loopback only."""
