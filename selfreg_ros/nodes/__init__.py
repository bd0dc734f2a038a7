"""Thin rclpy wrappers. This is the only part of the package that imports ROS."""
