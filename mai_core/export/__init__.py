"""Rows, vectors, reports and the Python snippet, as files for people and programs."""
