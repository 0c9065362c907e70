"""The list of preparation steps, and a dialog for each kind of step."""
