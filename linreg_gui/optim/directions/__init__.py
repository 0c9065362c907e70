"""Search directions, one in each file."""
