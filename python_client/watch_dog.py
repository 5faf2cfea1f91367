"""AMBF 2.0's top-level name for `ambf_client.watch_dog`."""

from ambf_bundled import client_module

WatchDog = client_module("watch_dog").WatchDog

__all__ = ["WatchDog"]
