"""Finding clusters, scoring them, checking them and describing them."""
