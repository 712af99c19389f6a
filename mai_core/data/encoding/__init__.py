"""Columns as the numbers and codes that methods take."""
