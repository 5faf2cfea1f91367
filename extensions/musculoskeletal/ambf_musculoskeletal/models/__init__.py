"""Our own model, as the library finds it."""
