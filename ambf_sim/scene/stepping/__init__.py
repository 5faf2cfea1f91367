"""Running the solvers: when they are built, what runs in each step, and what has been read from them."""
