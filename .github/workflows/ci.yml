name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  wheels:
    name: make test, on the rclpy wheels
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  jazzy:
    name: colcon test, on ROS 2 Jazzy
    runs-on: ubuntu-24.04
    container: ros:jazzy-ros-base
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      SELFREG_REQUIRE_ROS: "1"  # a test skipped for want of rclpy or launch_testing fails
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/selfreg_ros
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install -y python3-venv
          rosdep update --rosdistro jazzy
          rosdep install -y --from-paths src --ignore-src --rosdistro jazzy
          python3 -m venv --system-site-packages /opt/venv
          /opt/venv/bin/pip install -c src/selfreg_ros/config/constraints-ros.txt \
            numba gymnasium hypothesis ir-sim minigrid playwright pytest-timeout rosbags
      - name: Build and test
        run: |
          source /opt/ros/jazzy/setup.bash
          /opt/venv/bin/python -m colcon build
          /opt/venv/bin/python -m colcon test --return-code-on-test-failure \
            --event-handlers console_direct+
