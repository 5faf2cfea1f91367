"""What depends only on the mechanisms, and so outlasts a solver."""
