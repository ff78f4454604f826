"""Records every reply again: `python -m authoring.record MODEL [--keep]`.

It runs the csv task and the lessons with a live model behind the recorded one.
"""

import argparse
import json
import os
from pathlib import Path

from agentkit import Budget, load_task, run
from agentkit.models.recorded import HEADER, SHIPPED
from authoring.build import build

SEEDS = range(5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a litellm model, such as ollama_chat/NAME")
    parser.add_argument("--keep", action="store_true", help="keep the replies that still match")
    args = parser.parse_args()
    new = Path(f"{SHIPPED}.new")  # an interrupted recording carries on from here
    if not new.exists():
        new.write_text(json.dumps(HEADER) + "\n", encoding="utf-8", newline="\n")
    os.environ.update(AGENTKIT_RECORD_TO=str(new), AGENTKIT_RECORD_WITH=args.model)
    os.environ["AGENTKIT_RECORD_KEEP"] = "1" if args.keep else ""
    for seed in SEEDS:
        result = run(load_task("csv"), "recorded", seed=seed, budget=Budget(window=4096))
        print(
            f"csv, seed {seed}: {result.stop.reason}, {result.spent.model_calls} calls", flush=True
        )
    build(["notebooks"])
    new.replace(SHIPPED)
    print("Now read each lesson: its prose must still match the replies under it.")


if __name__ == "__main__":
    main()
