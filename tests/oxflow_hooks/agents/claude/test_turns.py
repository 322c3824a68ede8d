import pytest

from oxflow_hooks.agents.claude.turns import parse_turn
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.agents.turns import Bill, Turn


def test_damaged_lines_are_counted_and_survived(tmp_path):
    lines = [b'{"a": 1}', b"", b'{"b": "x\\ud83d"}', b'{"c": "\xff"}', b"[1]", b"[" * 5000, b'{"half": "wri']
    (tmp_path / "chat").write_bytes(b"\n".join(lines))
    reader = Transcript(tmp_path / "chat")
    assert list(reader.lines()) == [{"a": 1}, {"b": "x\ufffd"}, {"c": "\ufffd"}]
    assert (reader.broken, reader.repaired) == (3, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_copy_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "chat").write_bytes('{"a": "é"}\r\n{"b": 2}\r\n'.encode(encoding))
    assert list(Transcript(tmp_path / "chat").lines()) == [{"a": "é"}, {"b": 2}]


def test_a_later_reader_takes_up_a_half_written_line(tmp_path):
    path = tmp_path / "chat"
    path.write_text('{"a": 1}\n{"b"')
    list(first := Transcript(path))
    path.write_text('{"a": 1}\n{"b": 2}\n')
    assert list(Transcript(path, first.offset).lines()) == [{"b": 2}]


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (user("Fix it"), "Fix it"),
        (user([{"type": "text", "text": "<system-reminder>x"}, {"type": "text", "text": "Fix it"}]), "Fix it"),
        ({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And this"}}, "And this"),
        (user([{"type": "tool_result", "content": "we decided"}]), ""),
        (user("Caveat", isMeta=True), ""),
        (user("So far", isCompactSummary=True), ""),
        (user("Explore", isSidechain=True), ""),
        (user("<command-name>/clear</command-name>"), ""),
        (user("<local-command-stdout>x"), ""),
        (user("[Request interrupted by user]"), ""),
        (user([None, {"type": "text", "text": 3}]), ""),
        ({"type": "user", "message": "odd"}, ""),
    ],
)
def test_only_a_persons_words_are_a_prompt(line, words):
    assert parse_turn(line).prompt == words


@pytest.mark.parametrize("odd", [None, 3, [], [None, [3]], {"type": 3}])
def test_a_field_of_another_type_reads_as_empty(odd):
    fields = dict.fromkeys(("uuid", "cwd", "gitBranch", "timestamp", "attachment", "toolUseResult"), odd)
    assert parse_turn(user(odd, **fields)) == Turn(is_message=True)
    turn = parse_turn(user([{"type": "tool_use", "input": odd}, {"type": "tool_result", "content": odd}], **fields))
    assert (turn.calls[0].path, turn.results[0].text) == ("", "")


def test_commands_that_the_person_ran_come_without_their_tags():
    slash = "<command-name>/remember</command-name>\n<command-args>cents</command-args>"
    assert parse_turn(user(slash)).slash_command == "/remember cents"
    assert parse_turn(user("<bash-input>ls -a</bash-input>")).shell_command == "ls -a"
    output = parse_turn(user("<bash-stdout>a<b</bash-stdout><bash-stderr>no</bash-stderr>")).shell_output
    assert output.split() == ["a<b", "no"]


@pytest.mark.parametrize(
    ("fields", "bill"),
    [
        ({"totalCostUSD": 1.5}, Bill(1.5)),
        ({"totalCostUSD": 0, "hasUnknownModelCost": True}, Bill(None)),
        ({"totalCostUSD": "1.5"}, None),
    ],
)
def test_the_clients_bill(fields, bill):
    assert parse_turn({"type": "cost-state", **fields}).bill == bill
