"""OpenSim's models. Installing this package lets the simulator load `.osim` files."""

from ambf_musculoskeletal.muscles import Muscles

__version__ = "0.1.0"
__all__ = ["Muscles"]
