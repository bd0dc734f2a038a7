"""Agents that learn the hidden structure of their world from symbols alone."""
