"""What to do next: exploration, identification and routes (section 2.3)."""
