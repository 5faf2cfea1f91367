"""A real Blender that has none of our packages, with the add-on installed from its zip."""

import json
import os
import subprocess
import sys
import textwrap

from adf import ROOT, SUPPORT
from ros import peer_python


class BlenderError(Exception):
    pass


class Blender:
    def __init__(self, folder):
        python = peer_python("blender")
        build = [sys.executable, ROOT / "blender_addon" / "build.py", folder]
        archive = subprocess.run(build, check=True, capture_output=True, text=True).stdout.strip()
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        environment |= {"BLENDER_USER_RESOURCES": str(folder), "AMBF_PYTHON": sys.executable}
        self.log = folder / "log.txt"
        with self.log.open("w") as log:
            command, pipe = [python, "-I", SUPPORT / "in_blender.py", archive], subprocess.PIPE
            self._process = subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=log, text=True)

    def __call__(self, source, **names):
        """Runs the body of a function there. Paths arrive as text."""
        request = json.dumps([textwrap.indent(textwrap.dedent(source), " "), names], default=str)
        print(request, file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, self.log.read_text()[-3000:]
        reply = json.loads(line)
        if "error" in reply:
            raise BlenderError(reply["error"])
        return reply["value"]

    def start_afresh(self):
        self("bpy.ops.wm.read_homefile(use_empty=True)")

    def load(self, path):
        self("ambf.import_adf(filepath=path)", path=path)

    def export(self, path, **options):
        """Returns the warnings."""
        return self("return export(path, **options)", path=path, options=options)

    def close(self):
        self._process.stdin.close()
        try:
            self._process.wait(20)
        finally:
            self._process.kill()
            self._process.stdout.close()
