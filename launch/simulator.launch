<launch>
  <arg name="args" default="" doc="flags for ambf_simulator; give files by absolute paths"/>
  <arg name="ns" default="" doc="put before every namespace"/>
  <arg name="use_sim_time" default="false" doc="publish /clock, and make the other nodes follow it"/>
  <arg name="tf" default="false" doc="publish every object's pose on /tf"/>
  <arg name="joint_states" default="false" doc="publish a sensor_msgs/JointState for each robot"/>

  <param if="$(arg use_sim_time)" name="/use_sim_time" value="true"/>
  <arg name="clock_flag" value="$(eval '--ros-clock' if use_sim_time else '')"/>
  <arg name="tf_flag" value="$(eval '--ros-tf' if tf else '')"/>
  <arg name="joints_flag" value="$(eval '--ros-joint-states' if joint_states else '')"/>

  <node pkg="ambf_sim" type="ambf_simulator" name="$(anon ambf_simulator)" output="screen" required="true"
        args="--ros 1 --ns='$(arg ns)' $(arg clock_flag) $(arg tf_flag) $(arg joints_flag) $(arg args)"/>
</launch>
