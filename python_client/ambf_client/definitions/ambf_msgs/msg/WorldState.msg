std_msgs/Header header
uint64 graphics_loop_freq
uint64 dynamic_loop_freq
uint8 n_devices
uint32 sim_step
float32 wall_time
float32 sim_time
