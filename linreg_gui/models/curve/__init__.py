"""Nonlinear least squares for any equation, without starting values."""
