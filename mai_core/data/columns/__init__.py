"""Each column's role and spec, guessed or chosen."""
