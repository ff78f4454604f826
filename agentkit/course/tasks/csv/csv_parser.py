"""Reads a file of products."""
