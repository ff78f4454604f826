"""The agent: the parts, wired together. Start reading at runs.py."""
