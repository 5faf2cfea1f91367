"""ROS 1 bags and MCAP files as series of messages, with no ROS installed."""
