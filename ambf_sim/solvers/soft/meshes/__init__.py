"""Making, cutting and searching meshes."""
