<?xml version="1.0"?>
<package format="3">
  <name>ambf_sim</name>
  <version>0.1.0</version>
  <description>Launch files, messages and the Python client of a simulator that runs AMBF's models.</description>
  <maintainer email="maintainers@ambf-sim.invalid">The ambf-sim developers</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend>catkin</buildtool_depend>
  <buildtool_depend>python3-setuptools</buildtool_depend>
  <build_depend>message_generation</build_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>message_runtime</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>roslaunch</exec_depend>
  <exec_depend>rospy</exec_depend>
</package>
