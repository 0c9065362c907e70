"""The loss of one row, and all that follows from it: one loss a file."""
