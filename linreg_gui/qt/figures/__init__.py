"""Charts for use elsewhere: as figures, and as animations."""
