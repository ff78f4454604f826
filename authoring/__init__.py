"""Tools for the course's authors. docs/authoring.md explains them."""
