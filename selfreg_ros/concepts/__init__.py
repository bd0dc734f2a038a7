"""Concepts, words and plans from experience (Nagai et al.)."""
