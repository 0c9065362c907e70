"""The mathematics of the step on show, worked with the problem's own numbers."""
