"""Solvers as direction × search × batch. They know objectives, and nothing of models."""
