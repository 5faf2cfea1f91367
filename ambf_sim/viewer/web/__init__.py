"""The viewer in a browser, on viser."""
