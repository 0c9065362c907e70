"""The mathematics of the current step, with the problem's own numbers."""
