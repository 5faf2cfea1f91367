"""Tissue, cloth, threads and long chains."""
