"""Which way to move: one rule a file."""
