"""What clients ask the world to do."""
