"""The broad rules, for transcripts only: there a false alarm costs little, and nobody reads before publishing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from oxflow_brain.secrets.sure import Span, compiled, is_placeholder, is_token, starts_word
from oxflow_brain.support.git import ask_git

_HEX = r"[0-9a-fA-F]{40,}"
_SHORT_TOKEN = r"(?:sk-ant-|sk-|ghp_|github_pat_)([\w-]{8,}+)"
_DATABASE_URL = (
    r"(?:jdbc:)?(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|cockroachdb|clickhouse"
    r"|cassandra|neo4j|snowflake|libsql)(?:\+\w{1,20}+)?://[^\s\"'`<>\\]++"
)
# A command, and the flag with which it takes a password. `--password` is found by its name, for any command.
_FLAGS = {
    r"(?:curl|wget)": r"(?:-u|--user|--proxy-user) ?[\"']?[\w.@-]{1,80}+:",
    r"(?:http|https|xh)": r"-a [\"']?[\w.@-]{1,80}+:",
    r"(?:mysql|mariadb)[\w-]{0,10}": "-p",
    r"(?:(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login|sshpass|mongo\w{0,7}|sqlcmd|bcp)": "-p[ =]?",
    r"(?:mosquitto_[ps]ub|ipmitool)": "-p ",
    r"(?:redis|valkey)-cli": "-a ",
    r"ldap\w{3,6}": "-w ",
    r"smbclient": r"-u [\"']?[\w.@-]{1,80}+%",
    r"openssl": r"(?:-pass(?:in|out|word)? [\"']?pass:|-k )",
    r"(?:keytool|jarsigner)": "-(?:store|key)pass ",
}
_CREDENTIALS = (
    r"\b(?:bearer ([\w.~+/=-]{16,}+)|(?:identified by|with password) '([^\s\"'\\]++)|(?:"
    + "|".join(rf"{command}(?= )(?:[^\n|;&]|(?<=\\)\n){{0,200}}?(?<=\s){flag}" for command, flag in _FLAGS.items())
    + r")(?:\"([^\"\n]++)|'([^'\n]++)|((?!-)[^\s\"'`\\]++)))"
)
_CUES = (" -", "bearer ", "identified by", "with password")

Form = Literal["quoted", "tight", "loose"]
"""How a value is written. Tight is a shell's or a query's `name=value`; loose is `name = value` or `f(name=value)`."""

# The first row that fits a name decides. A `token` may be anything, so its value must also look random.
_NAMES = (
    ("aws-value", r"^AWS_\w+$"),
    ("database-url", r"(?i)(?:database|db|redis|mongo(?:db)?|postgres)_?ur[li]$|dsn$|connection_?string$"),
    ("password", r"(?i)(?:passw(?:or)?d|passphrase|(?:_|^--)pass|[_-]pwd?|^(?-i:[Pp]wd))(?:_?\d)?$"),
    (
        "credential",
        r"(?i)(?:secret|secret_key_base|(?:api|access|auth|refresh|bot)[_-]?token|(?-i:_TOKEN)"
        r"|(?:api|access|secret|private|signing|encryption|license|master|account|client|app|auth)[_-]?key)$",
    ),
    ("token", r"(?i)(?:token|credentials?|authorization|cookie|^sig|(?:^|[_-])(?:auth|pass)|(?-i:_KEY))$"),
)

_IN_NAME = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_LONGEST_NAME = 80

# These run on lower-cased text. Quotes may be escaped, as they are in JSON.
_HINT = r"(?:pass|pw|secret|token|key|credential|aws_|_ur[li]|dsn|connection_?string|auth|cookie|sig(?==))[\w-]*+"
_VALUE = (
    r"(?:\\{1,3}\"(?P<escaped>[^\"\\\n]{1,4000}+)\\|\"(?P<double>(?![,}\]])(?>(?:[^\"\\\n]|\\.){1,4000}))\""
    r"|'(?P<single>[^'\n]{1,4000}+)'|`(?P<ticked>[^`\s]{1,4000}+)`"
    r"|[\"']?(?P<bare>(?>(?:[^\s\"'`\\&;]++|[&;](?!\w{1,30}+=))+)))"
)
_ASSIGNED = (
    r"(?:\\{0,3}[\"'`])?\]?\*{0,2}(?:: ?(?:str|string)(?= ?=))?"
    r"[ \t]{0,40}+(?::=|=>|=(?!=)|:(?![:/]))(?:\*\*(?= ))?[ \t]{0,40}+(?:(?:bearer|basic|token) )?"
    rf"(?:[brfu](?=[\"']))?{_VALUE}"
)
_AFTER_FLAG = rf" (?!-){_VALUE}"
_IN_PROSE = rf" (?:is|was|to):? (?=[\"']|\S{{0,40}}\d){_VALUE}"
_IN_ELEMENT = r">(?P<text>[^<\s]{1,400}+)</"

# A call, an index, a generic type, an attribute, a bracket or the start of a YAML block.
_CODE = (
    r"[A-Za-z_$][A-Za-z_$.?!]*+[(\[<][\w.,:=()\[\]{}<>]*+\Z|(?>(?:[A-Za-z_]++[.?]{1,2})+)[A-Za-z_]++!?\Z"
    r"|[({\[<]|[|>][+-]?\Z"
)
_PLACE = r"[~.]{0,2}/[a-z_.-]++(?:/[\w./-]*+)?\Z|https?://"
_VARIABLE = r"[A-Za-z_]*(?:_(?i:password|pass|pwd|secret|key|token|url)|[a-z](?:Password|Secret|Key|Token|Url))"
_CAMEL_CASE = r"[A-Z]?[a-z]{2,}+(?>(?:[A-Z][a-z]++)+)"
_KEYWORDS = (
    "true false null none nil undefined str string bool boolean int number any bytes text optional required await "
    "new not the yes no secretstr"
)


def spans(text: str, is_commit: Callable[[str], bool] | None) -> Iterator[Span]:
    if "://" in text:
        yield from (("database-url", *match.span()) for match in compiled(_DATABASE_URL).finditer(text))
    for match in compiled(_HEX).finditer(text):
        # An escape such as `%3D` ends in hex digits too, and must not hide the commit that follows it.
        known = is_commit and (is_commit(match[0]) or (len(match[0]) <= 42 and is_commit(match[0][-40:])))
        if not known and not is_placeholder(match[0]):
            yield "long-hex", *match.span()
    for match in compiled(_SHORT_TOKEN).finditer(text):
        if starts_word(text, match.start()) and is_token(match[1]):
            yield "api-key", *match.span()
    # Lower-casing anything but ASCII could change the length, and with it every position.
    lower = text.encode("ascii", "replace").lower().decode()
    yield from _named(text, lower)
    if any(cue in lower for cue in _CUES):
        for match in compiled(_CREDENTIALS).finditer(lower):
            start, end = match.span(match.lastindex or 0)
            if not is_placeholder(text[start:end]) and (not match[1] or is_token(text[start:end])):
                yield "credential", start, end


def _named(text: str, lower: str) -> Iterator[Span]:
    """Values that are secret because of their name, as in `password = "…"`. `lower` is `text` in lower case."""
    position = 0
    while hint := compiled(_HINT).search(lower, position):
        position = hint.end()
        if lower[position : position + 1] not in ":= \t\"'`\\*>":
            continue
        name = _name_ending_at(text, position)
        if not (rule := _rule_for(name)) or not (match := _value_after(name, lower, position)):
            continue
        start, end = match.span(match.lastgroup or 0)
        value = text[start:end].rstrip(",;:.)") if match.lastgroup == "bare" else text[start:end]
        tight = start == position + 1 and text[end - 1] not in ",)"
        if _is_secret(rule, name, value, "quoted" if match.lastgroup != "bare" else "tight" if tight else "loose"):
            yield rule, start, start + len(value)
            position = end
        else:  # Its end may be the next name. Reading all of it again would take quadratic time.
            position = max(position, end - _LONGEST_NAME)


def field_rule(name: str, value: str) -> str | None:
    """The rule that a JSON field breaks by its name alone, as `{"password": "…"}` does."""
    rule = _rule_for(name[-_LONGEST_NAME:])
    return rule if rule and _is_secret(rule, name, value, "quoted") else None


@lru_cache(maxsize=4096)
def _rule_for(name: str) -> str | None:
    return next((rule for rule, pattern in _NAMES if compiled(pattern).search(name)), None)


def _name_ending_at(text: str, end: int) -> str:
    window = text[max(end - _LONGEST_NAME, 0) : end]
    start = len(window.rstrip(_IN_NAME))
    return window[start + 1 :] if window[start - 1 : start + 1] in ("\\n", "\\t") else window[start:]


def _value_after(name: str, lower: str, position: int) -> re.Match[str] | None:
    """The value that follows a name: after `=` or `:`, in an XML element, after a flag or in a sentence."""
    forms = (_ASSIGNED, _IN_ELEMENT, _AFTER_FLAG if name.startswith("--") else _IN_PROSE)
    return next(filter(None, (compiled(form).match(lower, position) for form in forms)), None)


def _is_secret(rule: str, name: str, value: str, form: Form) -> bool:
    if is_placeholder(value) or value.lower() in _KEYWORDS.split() or value == name:
        return False
    is_text = form == "quoted" or (form == "tight" and name.isupper())
    if not is_text and (compiled(_CODE).match(value) or (form == "loose" and compiled(_VARIABLE).fullmatch(value))):
        return False
    if rule in ("password", "aws-value"):
        return True
    if rule == "database-url":
        return name.isupper() or "@" in value
    if len(value) < 8 or not value.isascii() or compiled(_PLACE).match(value):
        return False
    if rule == "credential" and " " not in value and (form != "loose" or any(map(str.isdigit, value))):
        return True
    return is_token(value) and not compiled(_CAMEL_CASE).fullmatch(value)


def commit_lookup(*repos: Path) -> Callable[[str], bool]:
    """A test for commits of the repos, amended and rebased ones included. Git runs once, when it is first needed."""

    @cache
    def commits() -> frozenset[str]:
        listings = (ask_git(repo, "rev-list", "--all", "--reflog") or "" for repo in set(repos))
        return frozenset(commit for listing in listings for commit in listing.split())

    return lambda value: value.lower() in commits()
