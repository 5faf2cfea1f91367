<launch>
  <arg name="devices" default="MTMR,MTML" doc="numbers or names from `ambf devices`"/>
  <arg name="forces" default="false" doc="allow force feedback"/>
  <arg name="devices_file" default="" doc="your own input_devices.yaml, by its absolute path"/>
  <arg name="args" default="" doc="more flags for ambf_simulator"/>
  <arg name="ns" default=""/>

  <arg name="file_flag" value="--input_devices_file &quot;$(arg devices_file)&quot;" if="$(eval devices_file != '')"/>
  <arg name="file_flag" value="" if="$(eval devices_file == '')"/>

  <include file="$(dirname)/simulator.launch">
    <arg name="ns" value="$(arg ns)"/>
    <arg name="args" value="-i &quot;$(arg devices)&quot; -e $(arg forces) $(arg file_flag) $(arg args)"/>
  </include>
</launch>
