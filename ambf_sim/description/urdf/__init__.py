"""URDF files, which are translated into ADF."""
