"""Least squares on any expression, with no need of starting values."""
