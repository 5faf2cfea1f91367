std_msgs/Header header
bool actuate
std_msgs/String body_name
bool use_offset
geometry_msgs/Pose body_offset
bool use_sensor_data
std_msgs/String sensor_identifier
