"""Everything that a person can ask for: the request, and the table of its options."""
