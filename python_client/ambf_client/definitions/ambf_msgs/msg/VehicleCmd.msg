std_msgs/Header header
geometry_msgs/Wrench chassis_wrench
float32[] wheel_steering
float32[] wheel_power
float32[] wheel_brake
bool brake
