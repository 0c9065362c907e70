"""Regression that can be watched and steered."""
