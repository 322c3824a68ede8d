import json

import pytest

from oxflow_brain.reading.mirrors import read_messages
from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.capture import mirror
from support import write


def said(folder, html):
    settings = load_settings(write(folder, {"chat.html": html}))
    return [(message.speaker, message.text) for message in read_messages("chat.html", settings)]


def test_a_captured_chat_gives_each_prompt_and_reply_once_and_no_tool_output(tmp_path):
    long_reply = "\n".join(f"Line {number} of 1 < 2." for number in range(40))
    turns = [
        ("user", "Why is the **export** slow?"),
        ("assistant", [{"type": "thinking", "thinking": "badger"}, {"type": "text", "text": "Let me look."}]),
        ("assistant", [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "ls otter"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "wombat"}]),
        ("assistant", [{"type": "text", "text": long_reply}]),
    ]
    transcript = tmp_path / "s.jsonl"
    transcript.write_text("\n".join(json.dumps({"type": role, "message": {"content": it}}) for role, it in turns))
    blocks = mirror.blocks_of(Transcript(transcript), (), with_output=True)
    assert said(tmp_path, mirror.render("", blocks, 10**6)) == [
        ("Prompt", "Why is the **export** slow?"),
        ("Reply", "Let me look."),
        ("Reply", long_reply),
    ]


@pytest.mark.parametrize(
    ("html", "messages"),
    [
        (
            '<h1>Title</h1><section class="user">Hi</section><section>Yes<pre>$ ls</pre></section>',
            [("Prompt", "Hi"), ("Reply", "Yes")],
        ),
        ('<div class="assistant">Yes<div class="tool-use"><div>ls</div>-l</div></div>', [("Reply", "Yes")]),
        ("<title>T</title><style>p {}</style><p>One &amp; two</p><pre>ls</pre>", [("Chat", "One & two")]),
        ("<div class='user'>A &lt;private&gt;b&lt;/private&gt;c</div>", [("Prompt", "A c")]),
        ("<div class='user'>A &lt;private&gt;b</div><div class='user'>c</div>", [("Prompt", "A"), ("Prompt", "c")]),
        ("<div class='user'>A <private>b</div><div class='user'>c</div>", [("Prompt", "A")]),
        ("", []),
    ],
)
def test_other_mirrors(tmp_path, html, messages):
    assert said(tmp_path, html) == messages


def test_only_the_start_of_a_page_without_speakers_is_read(tmp_path):
    assert said(tmp_path, "word " * 30_000) == [("Chat", "word " * 20_000)]


def test_a_secret_that_highlighting_has_split_is_scrubbed(tmp_path):
    [(_, text)] = said(
        tmp_path, "<div class='user'><span>ghp_</span><span>Zk3vQ9xW1mTb7LpR2sYd8HcJ4nFa6GeU0oIq</span></div>"
    )
    assert "Zk3v" not in text
