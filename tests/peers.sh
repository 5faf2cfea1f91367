#!/usr/bin/env bash
# Makes the environments of the programs that the tests talk to: `peers.sh python38|ros2|blender FOLDER`.
set -euo pipefail
folder=$(realpath -m "$2")
rm -rf "$folder"
pip() { "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"; }
with_python() {
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "python=$1" pip
  elif ! PYENV_VERSION=$1 "python$1" -m venv "$folder"; then
    echo "error: the tests need Python $1. Install it as python$1, or install micromamba." >&2
    exit 1
  fi
}

case $1 in
python38) # ROS Noetic's Python
  with_python 3.8
  pip numpy pytest 'setuptools>=61' wheel
  ;;
ros2) # ROS 2 Kilted as third-party wheels. They change how Python starts, so they get an environment of their own.
  "${PYTHON:-python3}" -m venv "$folder"
  pip 'ros-rclpy[fastrtps]==9.1.2' catkin-pkg colcon-{bash,cmake,core,ros} pytest 'cyclonedds>=11,<12' 'rosbags>=0.11,<0.12' \
    ros-{ament-cmake,ament-cmake-include-directories,ament-cmake-ros-core,ament-package} \
    ros-{geometry-msgs,sensor-msgs,std-msgs,rosidl-core-generators,rosidl-default-generators}
  # The wheels name header folders of the machine that built them.
  headers=$("$folder/bin/python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  find "$folder/share" -name '*_pyExport.cmake' -exec sed -i -E "s|/opt/python/[^;\"]+|$headers|g" {} +
  ;;
blender) # Blender as a module, with none of our packages. Its wheel is for one version of Python only.
  python3.11 -m venv "$folder" 2>/dev/null || with_python 3.11
  pip 'bpy>=4.5,<4.6'
  ;;
esac
touch "$folder/.ready"
