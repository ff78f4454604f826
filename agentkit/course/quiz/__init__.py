"""The questions, whose words are in this folder's TOML files."""
