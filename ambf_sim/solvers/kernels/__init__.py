"""What the compiled solvers share."""
