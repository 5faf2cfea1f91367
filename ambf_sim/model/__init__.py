"""What is simulated, as pure data and mathematics, with no solver."""
