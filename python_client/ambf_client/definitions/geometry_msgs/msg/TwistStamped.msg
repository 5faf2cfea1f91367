std_msgs/Header header
Twist twist
