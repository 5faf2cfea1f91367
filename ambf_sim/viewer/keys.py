"""The keyboard: AMBF's keys, and a few more."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import glfw

from ambf_sim.viewer import devices
from ambf_sim.viewer.session import Session
from ambf_sim.viewer.sources.recording import Recording
from ambf_sim.viewer.window import Window

Action = Callable[[Session, Window], object]

_MODIFIERS = {0: "", glfw.MOD_CONTROL: "Ctrl+", glfw.MOD_ALT: "Alt+", glfw.MOD_SHIFT: "Shift+"}
_NAMES = {glfw.KEY_ESCAPE: "Esc", glfw.KEY_SPACE: "Space", glfw.KEY_TAB: "Tab"}
_NAMES |= {glfw.KEY_PAGE_UP: "PageUp", glfw.KEY_PAGE_DOWN: "PageDown", glfw.KEY_HOME: "Home", glfw.KEY_END: "End"}
_NAMES |= {glfw.KEY_UP: "Up", glfw.KEY_DOWN: "Down", glfw.KEY_LEFT: "Left", glfw.KEY_RIGHT: "Right"}
_NAMES |= {glfw.KEY_ENTER: "Enter", glfw.KEY_KP_ADD: "Keypad +", glfw.KEY_KP_SUBTRACT: "Keypad -"}
_NAMES |= {glfw.KEY_KP_0 + digit: f"Keypad {digit}" for digit in range(10)}


def _switch(name: str) -> Action:
    return lambda session, window: session.toggle(name)


def _ask(request: str, **arguments: object) -> Action:
    return lambda session, window: session.control.ask(request, **arguments)


def _gravity(strength: float) -> Action:
    def change(session: Session, window: Window) -> None:
        if session.control.ask("gravity", gravity=(0, 0, -strength)):
            session.control.say(f"Gravity is {strength:g} m/s^2 from now on, also after a reset.")

    return change


def _tune(what: str, amount: float = 0.0) -> Action:
    return lambda session, window: session.devices.tune(what, amount)


def _gain_keys(less: str, more: str, what: str, amount: float) -> dict[str, tuple[str, Action]]:
    return {key: (f"devices' {what} {by:+g}", _tune(what, by)) for key, by in ((less, -amount), (more, amount))}


def _on_recording(action: Callable[[Recording], None]) -> Action:
    return lambda session, window: action(session.recording) if session.recording else None


def _seek(seconds: float) -> Action:
    return _on_recording(lambda recording: recording.seek(recording.time + seconds))


def _quit(session: Session, window: Window) -> None:
    session.is_closing = True


def _reset_cameras(session: Session, window: Window) -> None:
    if session.control.is_allowed:
        session.control.ask("reset_cameras")
    window.viewpoint.go_home()
    if window.camera is None:
        window.frame_scene()


def _after(camera: int | None, session: Session) -> int | None:
    choices = [None, *session.cameras, None]
    return choices[choices.index(camera) + 1] if camera in choices else None


def _remove(session: Session, window: Window) -> None:
    if session.selected:
        session.control.ask("remove_body", body=session.selected)


KEYS: dict[str, tuple[str, Action]] = {
    "Esc": ("quit", _quit),
    "Q": ("quit", _quit),
    "H": ("print this help", lambda session, window: print(*help_lines(session), sep="\n", flush=True)),
    "Tab": ("panel", _switch("panel")),
    "F": ("full screen", _switch("full screen")),
    "M": ("mirror vertically", _switch("mirrored")),
    "U": ("freeze the labels", _switch("labels")),
    "V": ("frames of all objects", _switch("frames")),
    "Shift+V": ("frame of the selected body", _switch("own frame")),
    "B": ("collision shapes", _switch("collision shapes")),
    "O": ("contact forces", _switch("contact forces")),
    "Shift+O": ("stress in tissue and cloth", _switch("stress")),
    "S": ("sensors, ghosts and wheel rays", _switch("sensors")),
    "A": ("actuators", _switch("actuators")),
    "P": ("dragging bodies with the left button", _switch("picking")),
    "I": ("invert the mouse", _switch("inverted")),
    "Z": ("zoom to the selected body, or to everything", lambda session, window: window.frame_scene()),
    "X": ("look through the next camera", lambda session, window: window.look_through(_after(window.camera, session))),
    "Shift+X": (
        "the next camera as an inset",
        lambda session, window: window.show_inset(_after(window.inset, session)),
    ),
    "1": ("gravity of 9.8 downwards", _gravity(9.8)),
    "2": ("no gravity", _gravity(0.0)),
    "Ctrl+P": ("pause or resume", lambda session, window: session.source.toggle_pause()),
    "Space": ("one step, while paused", lambda session, window: session.source.step(1)),
    "Ctrl+Space": ("ten steps, while paused", lambda session, window: session.source.step(10)),
    "Ctrl+R": ("reset the bodies", _ask("reset_bodies")),
    "Ctrl+V": ("reset the cameras", _reset_cameras),
    "Alt+R": ("reset everything", _ask("reset")),
    "Ctrl+X": ("remove the selected body", _remove),
    "N": ("next device mode", _tune("mode")),
    "T": ("devices' grasp assist", _tune("grasp assist")),
    "C": ("devices' orientation is absolute", _tune("absolute")),
    "W": ("devices' orientation is clutched", _tune("clutched")),
    **_gain_keys("3", "4", "linear haptic gain", 0.05),
    **_gain_keys("5", "6", "angular haptic gain", 0.05),
    **_gain_keys("7", "8", "linear P", 50),
    **_gain_keys("9", "0", "angular P", 1),
    **_gain_keys("PageDown", "PageUp", "linear D", 0.1),
    **_gain_keys("End", "Home", "angular D", 0.1),
    "G": ("close or open the Keyboard device's gripper", lambda session, window: session.devices.toggle_grip()),
}

_TIMELINE_KEYS: dict[str, tuple[str, Action]] = {
    "Space": ("play or pause", lambda session, window: session.source.toggle_pause()),
    "Left": ("the sample before", lambda session, window: session.source.step(-1)),
    "Right": ("the next sample", lambda session, window: session.source.step(1)),
    "Shift+Left": ("5 s back", _seek(-5.0)),
    "Shift+Right": ("5 s on", _seek(5.0)),
    "Home": ("to the start", _seek(-math.inf)),
    "End": ("to the end", _seek(math.inf)),
    "Enter": ("simulate from here", _on_recording(Recording.resume_live)),
}
_TIMELINE_HINTS = ("Space: play", "Left, Right: step", "Enter: simulate from here")


def _keys_of(session: Session) -> dict[str, tuple[str, Action]]:
    return _TIMELINE_KEYS | KEYS | _TIMELINE_KEYS if session.recording else KEYS


def help_rows(session: Session) -> Sequence[tuple[str, str]]:
    own = ((key, text) for key, (text, _) in _keys_of(session).items() if key not in session.source.plugin_keys)
    driving, others = (devices.HELP, ()) if session.devices.has_keyboard else ((), devices.HELP)
    return [*driving, *(row for row in session.source.plugin_keys.items() if row[1]), *own, *others]


def hint(session: Session) -> str:
    """The keys that matter now."""
    driving = devices.HINTS if session.devices.has_keyboard else ()
    time: Sequence[str] = ("Ctrl+P: resume", "Space: step") if session.source.is_still else ("Ctrl+P: pause",)
    time = _TIMELINE_HINTS if session.recording else time if session.control.is_allowed else ()
    camera = ("X: view",) * bool(session.cameras)
    return "   ".join((*driving, *time, *camera, "Tab: panel"))


def help_lines(session: Session) -> Sequence[str]:
    return [f"{key:<13} {text}" for key, text in help_rows(session)]


def press(session: Session, window: Window, key: int, action: int, modifiers: int) -> None:
    """A letter goes by what is printed on its key, whatever the keyboard's layout."""
    prefix = _MODIFIERS.get(modifiers & ~(glfw.MOD_CAPS_LOCK | glfw.MOD_NUM_LOCK))
    if action == glfw.RELEASE or prefix is None or key == glfw.KEY_UNKNOWN:
        return
    printed = (glfw.get_key_name(key, 0) or "").upper()
    name = _NAMES.get(key) or (printed if printed.isascii() and printed.isalpha() else chr(key))
    if prefix + name in session.source.plugin_keys:
        session.control.ask("press_key", key=prefix + name)
    elif prefix + name in _keys_of(session) and not (name == "G" and action == glfw.REPEAT):
        _keys_of(session)[prefix + name][1](session, window)
