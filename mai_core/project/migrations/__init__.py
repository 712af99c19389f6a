"""Migrations of saved files. They run on loading, so that no other code meets an older shape."""
