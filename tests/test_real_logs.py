"""The inspector on other agents' public logs, which are read in place."""

import json

import pytest
from helpers import ROOT

from agentkit.traces import read_trace

LOGS = ROOT.parent / "shared" / "data" / "traces"
pytestmark = pytest.mark.skipif(not LOGS.is_dir(), reason="the outside logs are not on this machine")

# Model-labelled, from reading each real run before the heuristics were written.
# A letter a tool call: Research, Synthesis, Verification, or - for none of them.
# A finding is its kind and the number of its tool call. Last comes: was the run verified?
HERMES = (
    "RRRRRRRSRS RSRSRSRSSR RSRSRSSSSR VR",
    {("unchecked", 29), ("no_tests", 31), ("environment", 31)},
    False,
)
LABELS = {
    "atif/hermes-django-v1.2.json": HERMES,
    "atif/hermes-nemoflow-django-v1.7.json": HERMES,
    "mini-swe-agent-v2/deepseek-sqlfluff-2419.traj.json": (
        "RRRRRRRRRR RRRRRRRRRV -VVRRRSVVV RVVVRRRV-R -",
        {("no_tests", 30), ("no_tests", 32)},
        False,
    ),
    "mini-swe-agent-v2/deepseek-pvlib-1854.traj.json": (
        "RRRRRRRVVR -V-V-V-VRR SVRSVRRRVR SSSVVVVRSS VVV-VVSVVR RVV-R-",
        {("environment", 9), ("environment", 43), ("no_tests", 43), ("no_tests", 45), ("tests_edited", 47)},
        False,
    ),
    "mini-swe-agent-v2/deepseek-timeout-pvlib-1154.traj.json": ("", set(), None),
    "mini-swe-agent-v2/gemini-battlesnake-iter13.traj.json": ("RRSS-", {("unchecked", 3)}, False),
    "claude-code/sonnet-hoge.jsonl": ("SSVV", set(), False),
    "claude-code/opus-regex-log.jsonl": ("RS", {("unchecked", 2)}, False),
    "claude-code/subagent-recipe-book.jsonl": ("RRR", set(), None),
    "codex/gpt51-hoge.jsonl": ("SSVVV", set(), False),
}
