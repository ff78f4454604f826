"""The `agentkit` command. It exits 0 for success, 1 for an honest no, and 2 for bad input."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from agentkit.cli import arguments
from agentkit.core import InputError
from agentkit.views.terminal import plain


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot take every character
            stream.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    try:
        return command(arguments.parser().parse_args(argv))
    except (InputError, OSError) as error:
        if "--json" in argv:
            print(json.dumps({"error": str(error)}))
        print(f"agentkit: {plain(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("agentkit: interrupted.", file=sys.stderr)
        return 1


def command(args: argparse.Namespace) -> int:
    # Imported only now, so that no command waits for another's libraries.
    return int(
        getattr(import_module(f"agentkit.cli.{args.module}"), f"{args.command}_command")(args)
    )
