"""The broad rules, for transcripts only: there a false alarm costs little, and nobody reads before publishing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from oxflow_brain.secrets.sure import Span, compiled, starts_word
from oxflow_brain.secrets.values import is_placeholder, is_token

_HEX = r"[0-9a-fA-F]{40,}"
_SHORT_TOKEN = r"(?:sk-ant-|sk-|gh[pousr]_|github_pat_)([\w-]{8,}+)"
_DATABASE_URL = (
    r"(?:jdbc:)?(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|cockroachdb|clickhouse"
    r"|cassandra|neo4j|snowflake|libsql)(?:\+\w{1,20}+)?://[^\s\"'`<>\\]++"
)
_QUOTE = r"\\{0,3}[\"'`]"

# Matched against lower-cased text. The name is followed to its end, and judged whole by `_rule_for`.
_HINT = r"(?:pass|pwd|secret|token|key|credential|aws_|_ur[li]|dsn|connection_?string|auth|cookie)[\w-]*+"
_NAME_BEFORE = r"[\w-]*+"
_SIGN = (
    rf"(?:{_QUOTE})?\]?\*{{0,2}}(?::[ ]?(?:str|string)[ ]?(?==))?"
    r"[ \t]{0,40}+(?::=|=>|=(?!=)|:(?![:/]))\*{0,2}[ \t]{0,40}+"
)
_VALUE = (
    r"(?:\\{1,3}\"(?P<escaped>[^\"\\\n]{1,4000}+)\\|\"(?P<double>(?:[^\"\\\n]|\\.){1,4000}+)\""
    r"|'(?P<single>[^'\n]{1,4000}+)'|`(?P<ticked>[^`\n]{1,4000}+)`|[\"']?(?P<bare>[^\s\"'`\\]++))"
)
_ASSIGNED = _SIGN + r"(?:(?:bearer|basic|token) )?" + _VALUE
_AFTER_FLAG = r" (?!-)" + _VALUE
_IN_PROSE = r" (?:is|was|to):? " + _VALUE
_IN_ELEMENT = r">(?P<bare>[^<\s]{1,400}+)</"
_CREDENTIALS = (
    r"\b(?:bearer ([\w.~+/=-]{16,}+)|(?:curl [^\n]{0,200}?(?:-u|--user) ?[\"']?[\w.@-]{1,80}+:|sshpass -p ?[\"']?"
    r"|mysql(?:dump)? [^\n]{0,200}?(?<= )-p[\"']?|identified by '|with password ')([^\s\"'\\]++))"
)
_COMMANDS = ("bearer ", "curl ", "sshpass", "mysql", "identified by", "with password")

_NAMES = (
    ("aws-value", r"^AWS_\w+$"),
    ("database-url", r"(?i)(?:database|db|redis|mongo(?:db)?|postgres)_?ur[li]$|dsn$|connection_?string$"),
    ("password", r"(?i)(?:passw(?:or)?d|passphrase|(?:^|[_-])pass|[_-]pwd|^(?-i:[Pp]wd))(?:_?\d)?$"),
    (
        "credential",
        r"(?i)(?:secret|token|credentials?|authorization|cookie|(?:^|[_-])auth|secret_key_base"
        r"|(?:api|access|secret|private|signing|encryption|license|master|account|client|app|auth)[_-]?key"
        r"|(?-i:_KEY))$",
    ),
)
_CODE = (
    r"(?:[A-Za-z_$][\w$]*+[.?!]{1,2})*+[A-Za-z_$][\w$]*+(?:\(|\[|<[A-Z])|(?:[A-Za-z_]++[.?]{1,2})++[A-Za-z_]++!?\Z"
    r"|[({\[]|[~.]{0,2}/[\w./-]*+\Z|https?://|[|>][+-]?\Z"
)
_NOT_VALUES = frozenset(
    "true false null none nil undefined str string bool boolean int number any bytes text optional required await "
    "new not the yes no secretstr".split()
)


def spans(text: str, words: str, is_commit: Callable[[str], bool] | None) -> Iterator[Span]:
    """The secrets in `text`, given its `long_words`."""
    if len(text) < 8:
        return
    if "://" in text:
        yield from (("database-url", *match.span()) for match in compiled(_DATABASE_URL).finditer(text))
    if len(words) >= 40 and compiled(_HEX).search(words):
        yield from _hex(text, is_commit)
    if "sk-" in text or ("_" in text and ("gh" in text or "github_pat_" in text)):
        for match in compiled(_SHORT_TOKEN).finditer(text):
            if starts_word(text, match.start()) and is_token(match[1]):
                yield "api-key", *match.span()
    # Lower-casing anything but ASCII could change the length, and with it every position.
    lower = text.encode("ascii", "replace").lower().decode()
    yield from _assignments(text, lower)
    if any(command in lower for command in _COMMANDS):
        for match in compiled(_CREDENTIALS).finditer(lower):
            start, end = match.span(match.lastindex or 0)
            if not is_placeholder(text[start:end]) and (match[2] or is_token(text[start:end])):
                yield "credential", start, end


def field_rule(name: str, value: str) -> str | None:
    """The rule that a JSON field breaks by its name alone, as `{"password": "…"}` does."""
    rule = _rule_for(name)
    return rule if rule and _is_secret(rule, name, value, quoted=True) else None


def _hex(text: str, is_commit: Callable[[str], bool] | None) -> Iterator[Span]:
    for match in compiled(_HEX).finditer(text):
        # The `d` of `%3d` and the like would hide a commit, so its last 40 digits are tried too.
        known = is_commit and (is_commit(match[0]) or (len(match[0]) <= 42 and is_commit(match[0][-40:])))
        if not known and not is_placeholder(match[0]):
            yield "long-hex", *match.span()


def _assignments(text: str, lower: str) -> Iterator[Span]:
    position = 0
    while hint := compiled(_HINT).search(lower, position):
        position = hint.end()
        before = compiled(_NAME_BEFORE).match(lower[max(hint.start() - 60, 0) : hint.start()][::-1])
        start = hint.start() - (before.end() if before else 0)
        if text[start - 1 : start + 1] in ("\\n", "\\t"):
            start += 1
        name = text[start:position]
        rule = _rule_for(name[-100:])
        if rule and (span := _value_span(text, lower, position, rule, name)):
            position = span[1]
            yield rule, *span


def _value_span(text: str, lower: str, position: int, rule: str, name: str) -> tuple[int, int] | None:
    """Where the secret is that follows a name: after `=` or `:`, after a flag, in an XML element or in a sentence."""
    forms = [_ASSIGNED, _AFTER_FLAG if name.startswith("--") else _IN_PROSE, _IN_ELEMENT]
    for form in forms:
        if match := compiled(form).match(lower, position):
            start, end = match.span(match.lastgroup or 0)
            quoted = match.lastgroup != "bare"
            value = text[start:end] if quoted else text[start:end].rstrip(",;.)")
            # `NAME=value` without spaces is a shell's or a query's, where a bare word is the value itself.
            literal = quoted or form == _AFTER_FLAG or (start == position + 1 and text[position] in "=>")
            if form == _IN_PROSE and value.isalpha():
                return None
            return (start, start + len(value)) if _is_secret(rule, name, value, literal) else None
    return None


@lru_cache(maxsize=4096)
def _rule_for(name: str) -> str | None:
    return next((rule for rule, pattern in _NAMES if compiled(pattern).search(name)), None)


def _is_secret(rule: str, name: str, value: str, quoted: bool) -> bool:
    if is_placeholder(value) or value.lower() in _NOT_VALUES or value.lower() == name.lower():
        return False
    if rule in ("aws-value", "database-url") and name.isupper() and quoted:
        return not value.startswith(("os.", "process.env"))
    if compiled(_CODE).match(value) and not (quoted and rule == "password" and any(map(str.isdigit, value))):
        return False
    if rule == "credential":
        return len(value) >= 8 and (is_token(value) or (quoted and name.isupper()))
    # Unquoted after a spaced `=` or a `:`, a name such as `newPassword` is a variable.
    return quoted or not compiled(r"(?i)[a-z_]*(?:passw(?:or)?d|pass|pwd|url|dsn)").fullmatch(value)
