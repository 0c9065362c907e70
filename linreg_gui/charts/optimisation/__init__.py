"""Charts of a solver's run."""
