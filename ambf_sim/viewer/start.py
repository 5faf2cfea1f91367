"""Starting a viewer, in a window or for a browser, with an error that names whatever is missing."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import warnings
from typing import Any

from ambf_sim.errors import AmbfError
from ambf_sim.render import headless
from ambf_sim.viewer.sources.base import Source

_INSTALL_HINT = f"{headless.INSTALL_HINT} libglx-mesa0"


def _home_window() -> Any:
    try:
        import imgui_bundle  # noqa: F401 - first, as it points the next import at its own copy of GLFW

        import glfw  # isort: skip
    except ImportError as error:
        raise AmbfError(f"a window needs system libraries ({error}): {_INSTALL_HINT}") from None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if not glfw.init():
            raise AmbfError(f"no window can be opened on the display {os.environ.get('DISPLAY', '')!r}. Check DISPLAY.")
        hints = {"CONTEXT_VERSION_MAJOR": 3, "CONTEXT_VERSION_MINOR": 3, "OPENGL_FORWARD_COMPAT": 1, "VISIBLE": 0}
        for name, value in (
            hints | {"OPENGL_PROFILE": glfw.OPENGL_CORE_PROFILE, "DEPTH_BITS": 0, "STENCIL_BITS": 0}
        ).items():
            glfw.window_hint(getattr(glfw, name), value)
        if not (home := glfw.create_window(16, 16, "", None, None)):
            raise AmbfError(f"the display offers no OpenGL 3.3. For Mesa's software renderer: {_INSTALL_HINT}")
    warnings.filterwarnings("ignore", category=glfw.GLFWError)  # such as that Wayland lets no window place itself
    glfw.make_context_current(home)
    is_wayland = glfw.get_platform() == glfw.PLATFORM_WAYLAND
    headless.import_opengl("egl" if is_wayland else "glx" if sys.platform == "linux" else sys.platform)
    return home


def view(source: Source, camera: str | None = None) -> None:
    home = _home_window()
    from ambf_sim.viewer.app import App

    with contextlib.closing(App(source, home, camera)) as app:
        app.run()


def require_web_extra() -> None:
    if not importlib.util.find_spec("viser"):
        raise AmbfError("the browser viewer needs viser: pip install 'ambf-sim[web]'")


def serve(source: Source, camera: str | None = None, port: int = 0) -> None:
    """Its address is printed once the page is ready."""
    with headless.current():
        from ambf_sim.viewer.model import SceneModel
        from ambf_sim.viewer.web.app import WebApp
        from ambf_sim.viewer.web.server import serving

        model = SceneModel(source)
        try:
            with serving(port) as (server, address):
                app = WebApp(server, model, camera)
                print(address, flush=True)
                app.run()
        finally:
            model.source.close()
