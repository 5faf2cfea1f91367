"""The ways in which a client reaches a simulator."""
