"""The start screen and the blank canvas."""
