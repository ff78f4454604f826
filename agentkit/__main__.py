"""`python -m agentkit` is the `agentkit` command."""

from agentkit.cli import main

raise SystemExit(main())
