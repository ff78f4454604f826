from agentkit.core import Stop


def agent(task, budget, world, parts):
    evidence = parts.read_report(world.run_tests(budget.tool_seconds))
    return Stop("no_progress"), parts.clip(f"{len(evidence.passed)} passed", 80)
