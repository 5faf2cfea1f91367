"""Threads and long chains."""
