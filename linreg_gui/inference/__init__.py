"""What follows from a fit: errors, tests, predictions, influence and cross-validation."""
