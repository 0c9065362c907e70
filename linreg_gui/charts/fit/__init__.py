"""The data with the fit on it, in the layout that suits the model."""
