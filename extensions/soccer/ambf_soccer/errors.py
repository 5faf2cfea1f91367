class SoccerError(Exception):
    """A match cannot be set up or finished."""
