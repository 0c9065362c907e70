"""Results as files and text, one module a format. Users' text stays text in each."""
