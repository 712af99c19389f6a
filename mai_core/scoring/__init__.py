"""New rows: their clusters, their drift, and who moved."""
