"""What stops a dataset from being clustered, and what its user is warned of."""
