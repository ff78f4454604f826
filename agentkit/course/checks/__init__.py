"""The checks of the exercises, a module for each part. They run in the sandbox."""
