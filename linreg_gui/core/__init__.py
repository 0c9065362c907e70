"""Helpers for every layer. They import nothing else of the package."""
