"""The Analyse workspace, which shows the exact fit on one page for each question."""
