"""Exported figures, drawn by matplotlib from the marks that the window draws."""
