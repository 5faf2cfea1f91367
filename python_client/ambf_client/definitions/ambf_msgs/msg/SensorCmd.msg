std_msgs/Header header
bool[] actuate
