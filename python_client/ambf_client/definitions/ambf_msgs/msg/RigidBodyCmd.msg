int8 TYPE_FORCE=0
int8 TYPE_POSITION=1
int8 TYPE_VELOCITY=2

std_msgs/Header header
int8 cartesian_cmd_type
geometry_msgs/Pose pose
geometry_msgs/Wrench wrench
geometry_msgs/Twist twist
int8[] joint_cmds_types
float32[] joint_cmds
bool publish_children_names
bool publish_joint_names
bool publish_joint_positions
