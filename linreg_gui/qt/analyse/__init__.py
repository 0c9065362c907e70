"""The Analyse workspace. Everything in it is of the answer."""
