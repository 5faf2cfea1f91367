"""Tissue and cloth, by finite elements."""
