"""Where the bundled models and launch file lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout keeps them at its root.
ROOT = _PACKAGE / "data" if (_PACKAGE / "data" / "launch").is_dir() else _PACKAGE.parent
LAUNCH_FILE = ROOT / "launch" / "launch.yaml"
