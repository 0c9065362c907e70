"""What is said and tabulated about each kind of predictor function."""
