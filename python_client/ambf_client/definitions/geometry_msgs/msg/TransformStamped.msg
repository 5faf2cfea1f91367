std_msgs/Header header
string child_frame_id
Transform transform
