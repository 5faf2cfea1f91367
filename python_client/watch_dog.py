"""AMBF 2.0's top-level name for `ambf_client.watch_dog`."""

from ambf_client.watch_dog import WatchDog

__all__ = ["WatchDog"]
