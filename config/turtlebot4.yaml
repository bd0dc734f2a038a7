# TurtleBot4 on Jazzy. Tried in simulation only: check it with dry_run:=true first.
/**:
  ros__parameters:
    cell_size: 0.7
    radius: 0.175
    laser_x: -0.04                # 0.0 on the Lite
    laser_yaw_deg: 90.0
    enable_stamped_cmd_vel: true  # false on Humble
    max_speed: 0.25               # the base allows 0.31
    max_turn_speed: 1.2           # the base allows 1.9
