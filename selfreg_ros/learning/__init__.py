"""The local and global updates, and the laws that guide them (section 2.4)."""
