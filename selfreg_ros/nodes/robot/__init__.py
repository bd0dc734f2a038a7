"""The nodes that make a wheeled robot with a laser into a world."""
