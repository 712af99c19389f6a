"""Reasons to doubt what clusters mean."""
