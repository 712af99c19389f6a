"""What each cluster is like: its traits, card, name and profile."""
