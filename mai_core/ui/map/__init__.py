"""Maps, and the clusters that they show."""
