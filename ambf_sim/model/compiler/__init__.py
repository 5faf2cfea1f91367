"""The mechanism compiler."""
