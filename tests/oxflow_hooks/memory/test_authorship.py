"""Which changes a chat's shell commands account for."""

import pytest

from oxflow_hooks.memory.sync import by_shell

RULES = "# Rules\n\nWe do not refund deposits.\n\nQuotes last 30 days.\n"
VAT = "Prices include VAT.\n"
APPEND = 'echo "Prices include VAT." >> rules.md'


@pytest.mark.parametrize(
    ("command", "after", "is_the_chats"),
    [
        (APPEND, RULES + VAT, True),
        (r"printf 'One.\n\nA \"two\".\n' | tee -a rules.md", RULES + 'One.\n\nA "two".\n', True),
        (f"cat > docs/rules.md <<'END'\n# New\n\n{VAT}END", f"# New\n\n{VAT}", True),
        ("sed -i 's/30 days/a week/' rules.md", RULES.replace("30 days", "a week"), True),
        ("sed -i 's|^Quotes last .*|Quotes end.|' rules.md", RULES.replace("last 30 days", "end"), True),
        (APPEND, RULES.replace("do not", "do") + VAT, False),
        (APPEND, RULES.replace(" 30 days", "") + VAT, False),
        (APPEND, RULES + "VAT include Prices.\n", False),
        (APPEND, VAT, False),
        (f"{APPEND}; grep 'We do refund deposits.' rules.md", RULES.replace("do not", "do") + VAT, False),
        ("sed -i 's/30 days/a week/' rules.md", RULES.replace("30 days", "a week").replace("do not", "do"), False),
        ("python tidy.py rules.md", RULES + VAT, False),
    ],
)
def test_a_change_is_the_chats_only_if_its_commands_give_that_very_text(command, after, is_the_chats):
    assert list(by_shell([command], "knowledge/rules.md", {RULES}, {after})) == [(RULES, after)] * is_the_chats
