"""What all windows of a viewer share, beyond the model of the scene: switches, overlays, devices and plugins."""

from __future__ import annotations

from ambf_sim.errors import AmbfError
from ambf_sim.poses import Array
from ambf_sim.render import stress_map
from ambf_sim.render.renderer import Lines, Renderer
from ambf_sim.viewer import overlays
from ambf_sim.viewer.devices import Devices
from ambf_sim.viewer.model import SceneModel
from ambf_sim.viewer.plugins import ViewerPlugins
from ambf_sim.viewer.sources.base import Source
from ambf_sim.viewer.sources.simulator import Simulator

_MARKED = {"sensors": ("sensor", "ghost object", "vehicle"), "actuators": ("actuator",)}
_OVERLAYS = ("frames", "own frame", "collision shapes", "contact forces", "stress")
_MODES = ("picking", "mirrored", "inverted", "full screen")


class Session(SceneModel):
    """One for each process that has windows.

    Attributes:
        world: The simulator's, or None for a recording.
        switches: What keys and tick boxes turn on and off.
        stress_top: Of the scale of colours, in Pa. It follows the scene unless `has_fixed_scale`.
    """

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._attach()
        self.renderer, self.fine_renderer = Renderer(), Renderer(is_live=False)
        self.switches = dict.fromkeys((*_OVERLAYS, *_MODES, *_MARKED), False) | {"panel": True, "labels": True}
        self._chosen: set[str] = set()
        self.stress_top, self.has_fixed_scale = 0.0, False
        self.is_closing = False
        self._shapes: list[Lines] | None = None

    def _attach(self) -> None:
        self.world = self.source.world if isinstance(self.source, Simulator) else None
        self.devices, self.plugins = Devices(self.world, self.control), ViewerPlugins(self.world)

    def toggle(self, switch: str) -> None:
        self.switches[switch] = not self.switches[switch]
        self._chosen.add(switch)

    def _marked(self) -> list[int]:
        """Those that their files make visible, until the person switches all of a kind on or off; and the selected."""
        marked = []
        for switch, kinds in _MARKED.items():
            nodes = [node for node in self.nodes if node.kind in kinds]
            marked += [node.number for node in nodes if node.number == self.selected]
            if switch not in self._chosen:
                nodes = [node for node in nodes if getattr(node.spec, "visible", False)]
                self.switches[switch] = bool(nodes)
            marked += [node.number for node in nodes if self.switches[switch]]
        return marked

    def _lines(self, poses: Array, marked: list[int], length: float) -> list[Lines]:
        lines, index = [], self.selected_index
        if self.switches["collision shapes"]:
            try:
                self._shapes = (
                    overlays.collision_shapes(self.stock.render_scene) if self._shapes is None else self._shapes
                )
            except AmbfError as error:  # a mesh has gone since it was loaded
                self._shapes = []
                self.control.say(str(error))
            lines += self._shapes
        shown = (
            poses
            if self.switches["frames"]
            else poses[[index] if self.switches["own frame"] and index is not None else []]
        )
        if len(shown):
            lines.append(overlays.frame_axes(shown, length))
        if self.world and self.switches["contact forces"] and (contacts := self.world.connection.call("contacts", {})):
            lines.append(overlays.contact_arrows(contacts, 2 * length))
        lines += (line for pose, radius in self.devices.markers for line in overlays.device_marker(pose, radius))
        if self.world and marked:
            lines += overlays.sensor_marks(self.world.connection.call("marks", {"nodes": marked, "length": length}))
        return lines

    def _shades(self) -> dict[int, Array]:
        """The scale comes down only when it is far too high, so that the colours do not flicker."""
        if not self.switches["stress"]:
            return {}
        stresses = self.stock.stresses(self.source.sight.forms)
        top = stress_map.top_for(stresses)
        if not (self.has_fixed_scale or top <= self.stress_top < 4 * top):
            self.stress_top = top
        return stress_map.shades(stresses, self.stress_top)

    def update(self, mark_length: float) -> None:
        source, stock = self.source, self.stock
        self.follow_source()
        if self.source is not source:
            self._attach()
        if self.stock is not stock:
            self._shapes = None
        self.devices.update()
        self.plugins.update()
        marked = self._marked()
        time = (marked or self.switches["contact forces"] or self.devices.markers) and self.source.time
        scale = self.has_fixed_scale and self.stress_top
        if self.has_news(dict(self.switches), self.selected, time, round(mark_length, 6), scale):
            lines = self._lines(self.source.sight.poses, marked, mark_length)
            self.renew_moment(self._shades(), lines, self.selected_index)
