# The catkin package. The simulator itself is installed with pip; see docs/ros.md.
cmake_minimum_required(VERSION 3.10...3.31)
project(ambf_sim)

# catkin sees no package inside another, so the messages are built from here unless the workspace has its own.
# This comes first, as a subfolder would inherit what catkin knows of this package.
if(NOT "ambf_msgs" IN_LIST CATKIN_ORDERED_PACKAGES)
  add_subdirectory(python_client/ambf_client/definitions/ambf_msgs)
endif()

find_package(catkin REQUIRED)
catkin_python_setup()
catkin_package()

# catkin puts only packages in the devel space, and AMBF 2.0's scripts import single modules.
file(GLOB modules python_client/*.py)
set(devel_python ${CATKIN_DEVEL_PREFIX}/${CATKIN_GLOBAL_PYTHON_DESTINATION})
file(MAKE_DIRECTORY ${devel_python})
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  execute_process(COMMAND ${CMAKE_COMMAND} -E create_symlink ${module} ${devel_python}/${name})
endforeach()

foreach(command ambf ambf_simulator)
  set(node ${CATKIN_DEVEL_PREFIX}/${CATKIN_PACKAGE_BIN_DESTINATION}/${command})
  configure_file(launch/node.sh.in ${node} @ONLY)
  install(PROGRAMS ${node} DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
endforeach()
install(DIRECTORY adf launch DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})
install(FILES input_devices.yaml DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})
