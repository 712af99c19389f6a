"""Reading a column's cells as numbers, dates, scales and missing values."""
