"""The triangular factor of a least-squares problem, its rank, null space and refined solution."""
