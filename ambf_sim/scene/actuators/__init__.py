"""What acts on bodies."""
