"""Laying parts out in the kernels' arrays."""
