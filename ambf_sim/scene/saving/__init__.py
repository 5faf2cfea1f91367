"""Snapshots of a World."""
