"""Charts on screen, with their controls and gestures."""
