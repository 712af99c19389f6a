"""A table with its columns' specs, and its rows as numbers."""
