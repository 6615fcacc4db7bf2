"""Non-negative least squares and matrix factorisation."""
