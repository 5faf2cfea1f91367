<launch>
  <arg name="bag" doc="the .bag or .mcap file to write, by its absolute path"/>
  <arg name="record_args" default="" doc="flags for ambf record"/>
  <arg name="args" default="" doc="flags for ambf_simulator"/>
  <arg name="ns" default=""/>
  <arg name="use_sim_time" default="false"/>
  <arg name="tf" default="false"/>
  <arg name="joint_states" default="false"/>

  <include file="$(dirname)/simulator.launch" pass_all_args="true"/>
  <node pkg="ambf_sim" type="ambf" name="$(anon ambf_record)" output="screen" required="true"
        args="record &quot;$(arg bag)&quot; --ns='$(arg ns)' $(arg record_args)"/>
</launch>
