"""Preparation steps, which turn a table as it was read into the table that is fitted."""
