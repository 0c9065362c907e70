"""Running the solver, the views and other work off the GUI thread."""
