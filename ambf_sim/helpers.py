"""Starting one of our modules as a process."""

import sys

# `python -m` would put the current folder first on the path, and import a user's own queue.py or random.py.
_STUB = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


def module_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-c", _STUB, module, *arguments]
