"""From files to what a World holds."""
