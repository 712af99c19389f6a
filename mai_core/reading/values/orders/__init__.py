"""Recognising the order of ratings and bands."""
