"""`ambf messages`: the ROS package `ambf_msgs`, for a catkin or colcon workspace."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from ambf_client.messages import DEFINITIONS
from ambf_sim.errors import AmbfError
from ambf_sim.outputs import folders_for


def write_package(folder: Path) -> int:
    target = folder / "ambf_msgs"
    if os.path.lexists(target):
        raise AmbfError(f"{target} exists. Remove it first, or name another folder.")
    try:
        with folders_for([target]), tempfile.TemporaryDirectory(prefix=".", dir=folder) as hidden:
            shutil.copytree(DEFINITIONS / "ambf_msgs", draft := Path(hidden, target.name))
            draft.rename(target)
    except shutil.Error as error:  # it lists (source, target, reason) for each file
        raise AmbfError(f"cannot write {target}: {error.args[0][0][2].partition(':')[0]}.") from None
    except OSError as error:
        raise AmbfError(f"cannot write {target}: {error.strerror}.") from None
    print(f"Wrote {target}. Build it with catkin_make or colcon build.")
    return 0
