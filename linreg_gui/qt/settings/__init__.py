"""The side panel. Only the settings that apply are shown, and none is locked during a run."""
