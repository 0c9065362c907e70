"""What decides a fit: each setting's declaration, and the problem that they make."""
