"""Saved projects: what one holds, and the .mai file."""
