"""One solver for each kind of matter, and the coupler that joins them."""
