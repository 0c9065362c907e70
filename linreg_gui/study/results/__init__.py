"""What is reported about a fit."""
