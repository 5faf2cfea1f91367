"""The viewer's instances of the simulator's plugins, which get the drawing, key and mouse hooks."""

from __future__ import annotations

import logging
import pkgutil
from pathlib import Path
from typing import Any

from ambf_client import Client, wire
from ambf_sim.errors import quote
from ambf_sim.render.remote import RemoteWorld
from ambf_sim.scene.plugins.hooks import PluginHooks, import_file
from ambf_sim.scene.plugins.user_code import FAILURES, describe_failure

_log = logging.getLogger(__name__)


class ViewerPlugins:
    """A viewer on TCP has none: another machine does not choose the code that runs here."""

    def __init__(self, world: RemoteWorld | None) -> None:
        self._world = world
        self._render_scene: object = None
        self._plugins: dict[int, tuple[str, PluginHooks | None]] = {}
        self._client: Client | None = None

    def _connected(self, endpoint: Path) -> Client:
        if self._client is None:
            self._client = Client("ambf_viewer", transport="socket", endpoint=endpoint)
            self._client.connect()
        return self._client

    def _start(self, source: dict[str, Any], endpoint: Path) -> PluginHooks | None:
        try:
            if source["file"]:
                plugin: PluginHooks = getattr(import_file(Path(source["file"])), source["class"])()
            else:
                plugin = pkgutil.resolve_name(f"{source['module']}:{source['class']}")()
            plugin.owner, plugin.settings = source["owner"], source["settings"]
            plugin.client = self._connected(endpoint)
            plugin.log = logging.getLogger(f"ambf_sim.plugins.{source['name']}")
            plugin.viewerInit()
        except FAILURES as error:
            _log.error("in the viewer, the plugin %s %s.", quote(source["name"]), describe_failure(error))
            return None
        return plugin

    def update(self) -> None:
        if not self._world:
            return
        connection = self._world.connection
        if self._render_scene is not self._world.render_scene and not wire.tcp_address(connection.path):
            self._render_scene = self._world.render_scene
            self._plugins = {
                source["serial"]: self._plugins.get(source["serial"])
                or (source["name"], self._start(source, connection.path))
                for source in connection.call("plugins", {})
            }

    def call(self, hook: str, *arguments: Any) -> None:
        for serial, (name, plugin) in list(self._plugins.items()):
            try:
                if plugin:
                    getattr(plugin, hook)(*arguments)
            except FAILURES as error:
                self._plugins[serial] = name, None
                _log.error("the plugin %s %s in %s, and stops.", quote(name), describe_failure(error), hook)
