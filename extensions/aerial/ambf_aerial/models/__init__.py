"""The vehicles, as the library finds them."""
