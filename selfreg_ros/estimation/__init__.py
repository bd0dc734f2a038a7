"""Where the agent is, and whether it knows (sections 2.1 and 2.2)."""
