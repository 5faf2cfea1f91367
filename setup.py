"""For catkin, which installs the client from here. pip takes everything from pyproject.toml."""

import os
from pathlib import Path

from setuptools import Distribution, setup


class WithoutPyproject(Distribution):
    """The setuptools of a ROS installation is too old for that file."""

    def parse_config_files(self, *arguments: object, **options: object) -> None:
        pass


# catkin first runs this file to read it, and then to install.
if __name__ != "__main__" or "CATKIN_BINARY_DIR" in os.environ:
    setup(
        name="ambf_sim_client",
        version="0.1.0",
        package_dir={"": "python_client"},
        packages=["ambf_client", "ambf_client.topics", "ambf_client.transports", "ros_abstraction_layer"],
        py_modules=[path.stem for path in Path("python_client").glob("*.py")],
        package_data={"ambf_client": ["py.typed", "definitions/*/msg/*.msg", "definitions/ambf_msgs/*.*"]},
        distclass=WithoutPyproject,
    )
else:
    setup()
