# TurtleBot3 Burger on Jazzy. Tried in simulation only: check it with dry_run:=true first.
/**:
  ros__parameters:
    cell_size: 0.6
    radius: 0.14                  # the wheels are at the front, so the tail swings out
    laser_x: -0.032
    enable_stamped_cmd_vel: true  # false on Humble
    max_speed: 0.18               # the base allows 0.22
    max_turn_speed: 1.2           # the base allows 2.84
    low_voltage: 11.0
    # The LDS-01 sends 0.0 beyond 3.5 m, and also for a surface that it cannot see. Left false,
    # both count as a wall. Set it to true in a large room that has nothing black or glass in it.
    zero_is_no_return: false
