"""The metric-based auto-instructor (Jian, Hu, Cao and Lu, 2018)."""
