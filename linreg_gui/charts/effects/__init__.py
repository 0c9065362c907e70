"""Charts of what a fit means."""
