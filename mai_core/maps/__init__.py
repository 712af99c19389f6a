"""Rows on a plane, and their neighbours."""
