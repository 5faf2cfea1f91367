"""Deciding where each mechanism takes its next steps."""
