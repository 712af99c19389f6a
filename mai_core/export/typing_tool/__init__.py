"""A few questions, and a linear score for each segment, that place a new respondent."""
