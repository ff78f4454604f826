"""Checks for lesson 1."""

from agentkit.core import Action, Message, Reply, Stop, ToolCall, size
from agentkit.course.checks.trial import Trial, Words

GOAL = Message("user", "Fix it.")
TEST = ToolCall("c1", "run_tests")
READ = ToolCall("c2", "read_file", '{"path": "a.py"}')


def update_history(t: Trial) -> None:
    got = t([GOAL], Reply("Testing.", (TEST,)), ["1 failed"])
    said, result = (
        Message("assistant", "Testing.", (TEST,)),
        Message("tool", "1 failed", call_id="c1"),
    )
    expected = [GOAL, said, result]
    t.returns(list, "a list of Messages")
    if not all(isinstance(message, Message) for message in got):
        t.fail("Every entry in a history is a Message.", expected)
    if not any(message.tool_calls for message in got):
        t.fail(
            "The action is missing. A result means nothing without the call it answers.", expected
        )
    if not any(message.role == "tool" for message in got):
        t.fail("The observation is missing, so the model would ask for it again.", expected)
    t.same(
        got, expected, "Keep the old messages, add the reply, then each result with its call's id."
    )
    both = [Message("tool", "2 passed", call_id="c1"), Message("tool", "", call_id="c2")]
    t.same(
        t(expected, Reply("", (TEST, READ)), ["2 passed", ""]),
        [*expected, Message("assistant", "", (TEST, READ)), *both],
        "One reply can hold several calls. Each gets its own result, even an empty one.",
    )
    t.same(
        t([GOAL], Reply("Done."), []),
        [GOAL, Message("assistant", "Done.")],
        "A reply with no calls still belongs in the history.",
    )


def read_actions(t: Trial) -> None:
    read = Action("read_file", {"path": "a.py"})
    t.same(t(Reply("", (READ,))), [read], "Parse the arguments from JSON text into a dict.")
    t.same(t(Reply("Hello.")), [], "No calls, no actions.")
    t.same(t(Reply("", (TEST, READ))), [Action("run_tests"), read], "One action a call, in order.")
    empty = "An empty string means no arguments."
    t.same(
        t(Reply("", (ToolCall("c1", "run_tests", ""),)), raising=empty),
        [Action("run_tests")],
        empty,
    )
    for arguments, why in [
        ('{"path" "a.py"}', "Broken JSON becomes an action with an error, so the model is told."),
        ('["a.py"]', "This is valid JSON, but arguments must be an object (a dict)."),
        ("null", "This is valid JSON, but arguments must be an object (a dict)."),
    ]:
        got = t(Reply("", (ToolCall("c1", "read_file", arguments), READ)), raising=why)
        shape = len(got) == 2 and got[0].tool == "read_file" and got[0].error and got[1] == read
        if not shape:
            t.fail(why, [Words("Action('read_file', error='...')"), read])
    half = ToolCall("c1", "write_file", '{"path": "a.py", "content": "def f("}')
    got = t(Reply("", (half,), cut_off=True))
    why = "The reply was cut off. Its JSON parses, but it holds half a file."
    t.require(len(got) == 1 and got[0].error, why, "[Action('write_file', error='...')]")


def dispatch(t: Trial) -> None:
    ran = []

    def shout(text: str) -> str:
        ran.append(text)
        return text.upper()

    def divide(a: str, b: str) -> str:
        return str(int(a) // int(b))

    def look_up(key: str) -> str:
        raise KeyError(key)

    tools = {"shout": shout, "divide": divide, "look_up": look_up}
    t.same(t(Action("shout", {"text": "hi"}), tools), "HI", "Return exactly what the tool returns.")
    t.same(ran, ["hi"], "Run the tool once. (Shown here: the texts it was called with.)")
    t.same(t(Action("divide", {"b": "2", "a": "8"}), tools), "4", "Pass the arguments by name.")
    for action, mentions, why in [
        (Action("whisper"), ["shout", "divide"], "Models guess names. List the tools that exist."),
        (Action("divide", {"a": "1", "b": "0"}), ["by zero"], "Pass on a tool's own complaint."),
        (
            Action("look_up", {"key": "colour"}),
            ["colour"],
            "This tool exists. The KeyError is its own, so pass it on.",
        ),
        (Action("shout"), ["text"], "A missing argument is an observation too."),
        (Action("shout", {"text": "no"}, "cut off"), ["cut off"], "Report an action's own error."),
    ]:
        got = t(action, tools, raising=why)
        told = isinstance(got, str) and got.startswith("Error") and all(m in got for m in mentions)
        t.require(
            told, why, f"text that starts with 'Error' and includes {' and '.join(mentions)!r}"
        )
    t.same(ran, ["hi"], "An action with an error must not run. (Shown: the tool's calls.)")


def run_loop(t: Trial) -> None:
    done, stuck = Stop("completed", "Tests pass."), Stop("no_progress", "Stuck.")
    for stop, after, cap in [(done, 2, 5), (stuck, 1, 5), (None, 0, 3), (done, 3, 3), (None, 0, 0)]:
        one_loop(t, stop, after, cap)


def one_loop(t: Trial, stop: Stop | None, after: int, cap: int) -> None:
    calls: list[str] = []
    lengths: list[int] = []

    def reason(history: list[Message]) -> Reply:
        calls.append("reason")
        lengths.append(len(history))
        # Each turn copies a longer history, so waiting for the count of lines would take seconds.
        if len(lengths) >= 200:
            t.stop_endless(f"it was stopped at turn {len(lengths)}, and the cap is {cap}.")
        return Reply(f"turn {len(lengths)}", (TEST,))

    def act(reply: Reply) -> list[str]:
        calls.append("act")
        return [f"result of {reply.text}"]

    def update(history: list[Message], reply: Reply, observations: list[str]) -> list[Message]:
        calls.append("update")
        t.same(observations, [f"result of {reply.text}"], "Give `update` what `act` returned.")
        return [*history, Message("assistant", reply.text), Message("tool", observations[0])]

    def check_stop(history: list[Message]) -> Stop | None:
        calls.append("check_stop")
        return stop if len(history) > 2 * after else None

    got = t([GOAL], reason, act, update, check_stop, cap)
    turns = after if stop else cap
    why = (
        "`update` returns a new history, and the next turn needs it. (Shown: its length each turn.)"
    )
    t.same(lengths, list(range(1, 2 * len(lengths), 2)), why)
    if calls or cap == 0:
        ending = (
            f"`check_stop` says stop after turn {after}" if stop else "`check_stop` never stops"
        )
        why = f"Here {ending}, and the cap is {cap}. (Shown: the number of turns taken.)"
        t.same(len(lengths), turns, why)
        phases = [call for call in calls if call != "check_stop"]
        t.same(
            phases, ["reason", "act", "update"] * turns, "Call each phase once a turn, in order."
        )
    if stop:
        t.same(got, stop, "Return the Stop that `check_stop` gave, even on the last allowed turn.")
    else:
        why = "Running out of turns is an ending too, and the caller must be able to tell which."
        t.require(
            isinstance(got, Stop) and got.reason == "budget_exhausted",
            why,
            "Stop('budget_exhausted', ...)",
        )


def fit_history(t: Trial) -> None:
    def turn(number: int, results: int = 1) -> list[Message]:
        calls = tuple(ToolCall(f"c{number}{'ab'[i]}", "run") for i in range(results))
        answers = [Message("tool", f"result {number}", call_id=call.id) for call in calls]
        return [Message("assistant", tool_calls=calls), *answers]

    def total(messages: list[Message]) -> int:
        return sum(size(message) for message in messages)

    t.same(
        t([GOAL], 100, raising="Before the first turn there is only the opening."),
        [GOAL],
        "It fits already.",
    )
    uneven = [
        turn(1),
        turn(2, results=2),
        [Message("assistant", "Done?"), Message("user", "No.")],
        turn(4),
    ]
    for opening, turns in [
        ([GOAL], [turn(1), turn(2)]),
        ([Message("system", "Hi."), GOAL], uneven),
    ]:
        history = opening + [message for one in turns for message in one]
        options = [opening + [m for one in turns[i:] for m in one] for i in range(len(turns))]
        for window in [total(option) - less for option in options for less in (0, 1)] + [1]:
            expected = next((option for option in options if total(option) <= window), options[-1])
            got = t(history, window)
            if not isinstance(got, list):
                t.fail("Return a list of Messages.", expected)
            if got[: len(opening)] != opening:
                t.fail("The opening is gone, and with it the goal.", expected)
            asked = [call.id for message in got for call in message.tool_calls]
            if asked != [message.call_id for message in got if message.role == "tool"]:
                t.fail("A call and its result were separated. Drop whole turns.", expected)
            sizes = f"The window is {window}, yours has size {total(got)}, the expected one {total(expected)}."
            why = f"Keep the newest turns that fit (exactly is fine), and always the last. {sizes}"
            t.same(got, expected, why)
