"""An X display, and the viewer's windows on it, as a person would use them."""

import os
import subprocess

import numpy as np
from PIL import ImageGrab
from Xlib import X, display
from Xlib.protocol import event

from processes import wait_until

PANEL_WIDTH = 320


class Screen:
    def __init__(self, display):
        self.environment = {"DISPLAY": display, "WAYLAND_DISPLAY": ""}

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True).stdout

    def windows(self):
        return self.xdotool("search", "--onlyvisible", "--name", "AMBF Simulator Window").split()

    def window(self):
        """The only one, once it shows its panel."""
        (number,) = wait_until(self.windows, "a window", 60)
        window = Window(self, number)
        wait_until(lambda: window.pixels()[15, 20, 2] > 150, "the panel", 60)
        self.xdotool("windowfocus", "--sync", number)
        return window


class Window:
    def __init__(self, screen, number):
        self._screen, self._number = screen, number

    def pixels(self):
        place = dict(
            line.split("=") for line in self._screen.xdotool("getwindowgeometry", "--shell", self._number).split()
        )
        left, top, width, height = (int(place[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        return np.array(
            ImageGrab.grab((left, top, left + width, top + height), xdisplay=self._screen.environment["DISPLAY"])
        ).astype(int)

    def red(self):
        pixels = self.pixels()
        pixels[:, :PANEL_WIDTH] = 0
        return (pixels[..., 0] > pixels[..., 1] + 80) & (pixels[..., 1] < 90)

    def point_at(self, x, y):
        self._screen.xdotool("mousemove", "--window", self._number, round(x), round(y), "sleep", 0.1)

    def press(self, place, button=1):
        self.point_at(*place)
        self._screen.xdotool("mousedown", button, "sleep", 0.2)

    def release(self, button=1):
        self._screen.xdotool("mouseup", button)

    def drag(self, start, end, button=1):
        self.press(start, button)
        self.point_at(*end)
        self.release(button)

    def key(self, name):
        self._screen.xdotool("key", name)

    def drop(self, *paths):
        """Plays the file manager's side of the XDND protocol."""
        server = display.Display(self._screen.environment["DISPLAY"])
        atom, target = server.intern_atom, server.create_resource_object("window", int(self._number))
        source = server.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent)
        source.set_selection_owner(atom("XdndSelection"), X.CurrentTime)
        messages = {
            "XdndEnter": (5 << 24, atom("text/uri-list"), 0, 0),
            "XdndPosition": (0, 600 << 16 | 200, X.CurrentTime, atom("XdndActionCopy")),
            "XdndDrop": (0, X.CurrentTime, 0, 0),
        }
        for name, data in messages.items():
            target.send_event(event.ClientMessage(window=target, client_type=atom(name), data=(32, (source.id, *data))))
        while (request := server.next_event()).type != X.SelectionRequest:
            pass
        listed = "".join(f"{path.as_uri()}\r\n" for path in paths).encode()
        request.requestor.change_property(request.property, request.target, 8, listed)
        fields = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target", "property")}
        request.requestor.send_event(event.SelectionNotify(**fields))
        while server.next_event().client_type != atom("XdndFinished"):
            pass
        server.close()
