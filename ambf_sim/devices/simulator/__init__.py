"""The simulator's side of the devices: it turns their reports into commands for the world."""
