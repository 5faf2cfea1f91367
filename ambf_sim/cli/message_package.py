"""`ambf messages`: the ROS package `ambf_msgs`, for a catkin or colcon workspace."""

from __future__ import annotations

import shutil
from pathlib import Path

from ambf_client.messages import DEFINITIONS
from ambf_sim.errors import AmbfError


def write_package(folder: Path) -> int:
    target = folder / "ambf_msgs"
    try:
        shutil.copytree(DEFINITIONS / "ambf_msgs", target)
    except FileExistsError:
        raise AmbfError(f"{target} exists. Remove it first, or name another folder.") from None
    except OSError as error:
        raise AmbfError(f"cannot write {target}: {error.strerror or error}.") from None
    print(f"Wrote {target}. Build it with catkin_make or colcon build.")
    return 0
