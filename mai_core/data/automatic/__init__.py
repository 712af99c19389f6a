"""The choices that are made for the user, and that can be turned off."""
