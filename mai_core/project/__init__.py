"""The .mai format, its upgrade, and the files of the autosave."""
