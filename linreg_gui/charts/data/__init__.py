"""Charts of the data alone, which need no fit."""
