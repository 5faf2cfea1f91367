"""The compiled part of the fluid solver."""
