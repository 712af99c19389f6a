"""Training MAI's instructors, by any recipe and on any device."""
