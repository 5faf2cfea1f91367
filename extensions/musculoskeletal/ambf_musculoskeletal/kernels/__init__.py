"""What runs in every step, compiled by numba. That mistypes some `:=`, so there are none."""
