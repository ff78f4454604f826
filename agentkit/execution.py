"""Part 4, execution: run the model's code somewhere safe, and say what happened."""

import posixpath

from agentkit.core import Event, Evidence, Execution, Killed, PytestRun, Runner


def run_with_timeout(runner: Runner, code: str, timeout: float) -> Execution:
    """Run code with `runner`. However it ends, return an Execution, with the output as text."""
    try:
        output, limit = runner(code, timeout), ""
    except Killed as killed:
        output, limit = killed.output, killed.limit
    return Execution(
        stdout=output.stdout.decode("utf-8", errors="replace"),
        stderr=output.stderr.decode("utf-8", errors="replace"),
        exit_code=output.exit_code,
        limit=limit,
    )


def observe(execution: Execution) -> str:
    """Describe an execution for the model: how it ended, then each stream under its name."""
    if execution.limit:
        lines = [f"Stopped before it finished: {execution.limit} limit."]
    else:
        lines = [f"Exit code {execution.exit_code}."]
    for name, text in [("stdout", execution.stdout), ("stderr", execution.stderr)]:
        if text.strip():
            lines += [f"{name}:", text.rstrip()]
    if len(lines) == 1:
        lines.append("No output.")
    return "\n".join(lines)


def clip(text: str, limit: int) -> str:
    """Shorten text to `limit` characters (80 or more), keeping its start and more of its end."""
    if len(text) <= limit:
        return text
    room = limit - 40  # the rest is for the notice
    head = room // 3
    tail = room - head
    return f"{text[:head]}\n[{len(text) - room} characters cut]\n{text[-tail:]}"


def authorise_edit(path: str, editable: list[str]) -> str | None:
    """Return why `path` may not be written, or None if it may."""
    if posixpath.normpath(path.replace("\\", "/")) in editable:
        return None
    return f"{path} may not be edited. The editable files are: {', '.join(editable)}."


def read_report(run: PytestRun) -> Evidence:
    """Gather a test report into Evidence. A test that started and never ended has failed."""

    def tests(kind: str) -> tuple[str, ...]:
        return tuple(event.test for event in run.report if event.kind == kind)

    ended = {*tests("passed"), *tests("failed"), *tests("skipped")}
    why = f"never finished ({run.execution.limit or 'pytest ended early'})"
    failures = [event for event in run.report if event.kind == "failed"]
    failures += [Event("failed", test, why) for test in tests("started") if test not in ended]
    return Evidence(
        command=run.command,
        revision=run.revision,
        exit_code=run.execution.exit_code,
        output=run.execution.stdout + run.execution.stderr,
        collected=tests("collected"),
        selected=tests("selected"),
        passed=tests("passed"),
        skipped=tests("skipped"),
        failures=tuple(failures),
    )
