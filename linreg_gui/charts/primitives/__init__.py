"""Marks, colours, ticks and layout, which know nothing of models."""
