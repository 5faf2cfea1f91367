"""The things in a World."""
