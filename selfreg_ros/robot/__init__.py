"""A wheeled robot as a world: scans become symbols and symbols become motions. No ROS here."""
