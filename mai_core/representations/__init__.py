"""Ways to turn rows into vectors, all with one fit and transform shape."""
