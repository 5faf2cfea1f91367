"""The twelve tasks. Importing `ambf_sim.learning` registers them."""
