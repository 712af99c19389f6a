"""Rules that place a row: short rules, a decision tree and linear scores."""
