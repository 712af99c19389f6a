"""Visitors, their tabs, their autosaves and the scheduler that they share."""
