"""What clients are told."""
