"""A solver's run: its history, its labels and the diagnosis of its failure."""
