"""The compiled part of the soft solver."""
