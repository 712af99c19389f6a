"""The .mai format, its migrations, and the files of the autosave."""
