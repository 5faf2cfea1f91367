std_msgs/Header header
geometry_msgs/Point32[] points
ChannelFloat32[] channels
