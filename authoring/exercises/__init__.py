"""The exercises: a folder for each notebook of them, and in it a file for each."""
