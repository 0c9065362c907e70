"""Results as labelled tables and text, for the window and the exports alike."""
