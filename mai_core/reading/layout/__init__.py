"""Finding a table in a grid of cells: its header, its body and its footer."""
