"""Users' code that runs with a World."""
