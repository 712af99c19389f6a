"""The clusterers, and what they are built from."""
