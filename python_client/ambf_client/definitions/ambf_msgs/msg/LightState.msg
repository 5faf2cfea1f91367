std_msgs/Header header
uint32 sim_step
std_msgs/String parent_name
std_msgs/String identifier
std_msgs/String name
float32 wall_time
float32 sim_time
geometry_msgs/Pose pose
