"""A device's own process: it reads the hand and answers with a force, a thousand times a second."""
