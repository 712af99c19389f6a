"""Category distance (after Chen and Yin, 2018)."""
