"""AMBF's message types, in `ambf_msgs.msg`."""
