"""One file a format, from bytes to a grid of cells or a frame."""
