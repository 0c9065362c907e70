"""Solvers, each a search direction, a line search and a batch size. They do not know models."""
