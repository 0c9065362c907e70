"""Tables of data and of results, with their editing and menus."""
