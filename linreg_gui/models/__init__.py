"""Linear, logistic and local models: their objectives, optima and statistics."""
