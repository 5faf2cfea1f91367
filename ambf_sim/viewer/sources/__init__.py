"""What a viewer shows: a running simulator, or a recording."""
