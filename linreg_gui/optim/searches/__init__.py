"""How far to move: one rule a file."""
