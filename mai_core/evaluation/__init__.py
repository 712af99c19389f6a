"""Scores, information, reference tables and the choice of k."""
