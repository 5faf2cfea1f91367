"""Liquids, as particles."""
