"""Reads a run, ours or another agent's, into one vocabulary. docs/inspector.md has the rules."""

from agentkit.traces.reading import read_trace, trace_of
from agentkit.traces.vocabulary import Check, Finding, Headline, Repair, Step, Total, Trace

__all__ = [
    "Check",
    "Finding",
    "Headline",
    "Repair",
    "Step",
    "Total",
    "Trace",
    "read_trace",
    "trace_of",
]
