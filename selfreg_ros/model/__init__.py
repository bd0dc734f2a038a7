"""The sparse action-conditioned HMM, and the messages that keep its copies in step."""
