"""What each plot shows, as data. The window draws it live, and exports use matplotlib."""
