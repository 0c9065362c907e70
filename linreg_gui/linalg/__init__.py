"""The triangular factor of a least-squares problem, its rank and its refined solution."""
