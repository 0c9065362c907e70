"""Deciding each column's type, and converting its cells."""
