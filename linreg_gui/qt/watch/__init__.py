"""The Watch workspace, which shows the current step of a run."""
