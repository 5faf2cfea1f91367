"""The class that users' plugins derive from."""

from __future__ import annotations

from ambf_sim.scene.plugins.hooks import PluginHooks
from ambf_sim.scene.world import World

__all__ = ["Plugin"]


class Plugin(PluginHooks):
    """Override any of the hooks, which have AMBF's names. One that raises stops the plugin, and nothing else."""

    world: World
