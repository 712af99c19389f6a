"""The server's start, and who may come in."""
