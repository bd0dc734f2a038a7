<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <!-- Receive over UDP only: a killed process can leave shared-memory ports unusable. -->
  <participant profile_name="selfreg_ros" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
  <!-- Nothing follows a lost step, so only a heartbeat reveals it. The default is every 3 s. -->
  <data_writer profile_name="selfreg_ros" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>50000000</nanosec></heartbeat_period>
    </times>
  </data_writer>
</profiles>
