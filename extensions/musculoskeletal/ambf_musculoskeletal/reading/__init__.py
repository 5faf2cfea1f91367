"""From an `.osim` file, of either layout, to plain records."""
