"""The ROS topic whose images a camera draws over."""

from __future__ import annotations

import re

from ambf_sim.description.adf.fields import Block, Value
from ambf_sim.description.extensions import PluginSpec
from ambf_sim.errors import quote

_PLUGIN, _CONFIG = "ar_ros_plugin", "ar-ros plugin config"
TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
TOPIC_RULE = "a ROS topic's name, such as /left/image_rect_color"


def is_overlay_plugin(plugin: PluginSpec) -> bool:
    return _PLUGIN in (plugin.file.name if plugin.file else plugin.name)


def _topic(value: Value) -> str:
    if not TOPIC.fullmatch(value.text()):
        raise value.error(f"must be {TOPIC_RULE}, not {quote(value.text())}.")
    return value.text()


def read_background_topic(camera: Block, plugins: tuple[PluginSpec, ...]) -> str:
    """Empty for none. `plugins` are those of its own list."""
    plugins_own = _topic(camera[_CONFIG].block()["rostopic"]) if any(map(is_overlay_plugin, plugins)) else ""
    return camera.get("background topic", _topic, plugins_own)
