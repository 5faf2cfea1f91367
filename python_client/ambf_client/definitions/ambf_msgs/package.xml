<?xml version="1.0"?>
<package format="3">
  <name>ambf_msgs</name>
  <version>0.1.0</version>
  <description>AMBF's State and Command messages, for ROS 1 and ROS 2.</description>
  <maintainer email="maintainers@ambf-sim.invalid">The ambf-sim developers</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend condition="$ROS_VERSION != 2">catkin</buildtool_depend>
  <build_depend condition="$ROS_VERSION != 2">message_generation</build_depend>
  <exec_depend condition="$ROS_VERSION != 2">message_runtime</exec_depend>

  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">rosidl_default_generators</buildtool_depend>
  <exec_depend condition="$ROS_VERSION == 2">rosidl_default_runtime</exec_depend>

  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <member_of_group condition="$ROS_VERSION == 2">rosidl_interface_packages</member_of_group>

  <export>
    <build_type condition="$ROS_VERSION != 2">catkin</build_type>
    <build_type condition="$ROS_VERSION == 2">ament_cmake</build_type>
  </export>
</package>
