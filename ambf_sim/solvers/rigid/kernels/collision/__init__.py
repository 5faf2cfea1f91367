"""Contacts between rigid bodies, found afresh in each step."""
