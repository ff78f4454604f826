from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    task: str
    arm: str
    seed: int
    claimed: bool
    visible: bool
    held_back: bool
    calls: int
    tokens: int
