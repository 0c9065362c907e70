"""Settings, runs, results and the saved study: the whole engine, without a window."""
