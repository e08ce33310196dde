"""From names and file lists to a plan: pure functions, no I/O."""
