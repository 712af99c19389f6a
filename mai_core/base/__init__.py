"""What every other package may use: errors, progress, sampling, linear algebra, checks and saved records."""
