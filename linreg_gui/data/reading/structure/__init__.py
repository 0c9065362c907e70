"""Finding the table among a file's rows: its header, its extent and its footer."""
