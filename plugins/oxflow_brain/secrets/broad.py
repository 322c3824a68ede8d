"""The broad rules, for transcripts only: there a false alarm costs little, and nobody reads before publishing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from oxflow_brain.secrets import named
from oxflow_brain.secrets.sure import Span, compiled, starts_word
from oxflow_brain.secrets.values import is_placeholder, is_token

_HEX = r"[0-9a-fA-F]{40,}"
_SHORT_TOKEN = r"(?:sk-ant-|sk-|ghp_|github_pat_)([\w-]{8,}+)"
_DATABASE_URL = (
    r"(?:jdbc:)?(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|cockroachdb|clickhouse"
    r"|cassandra|neo4j|snowflake|libsql)(?:\+\w{1,20}+)?://[^\s\"'`<>\\]++"
)
_CREDENTIALS = (
    r"\b(?:bearer ([\w.~+/=-]{16,}+)|(?:curl [^\n]{0,200}?(?:-u|--user) ?[\"']?[\w.@-]{1,80}+:|sshpass -p ?[\"']?"
    r"|mysql(?:dump)? [^\n]{0,200}?(?<= )-p[\"']?|identified by '|with password ')([^\s\"'\\]++))"
)
_COMMANDS = ("bearer ", "curl ", "sshpass", "mysql", "identified by", "with password")


def spans(text: str, words: str, is_commit: Callable[[str], bool] | None) -> Iterator[Span]:
    """The secrets in `text`, given its `long_words`."""
    if "://" in text:
        yield from (("database-url", *match.span()) for match in compiled(_DATABASE_URL).finditer(text))
    if len(words) >= 40 and compiled(_HEX).search(words):
        yield from _hex(text, is_commit)
    if any(prefix in text for prefix in ("sk-", "ghp_", "github_pat_")):
        for match in compiled(_SHORT_TOKEN).finditer(text):
            if starts_word(text, match.start()) and is_token(match[1]):
                yield "api-key", *match.span()
    # Lower-casing anything but ASCII could change the length, and with it every position.
    lower = text.encode("ascii", "replace").lower().decode()
    yield from named.spans(text, lower)
    if any(command in lower for command in _COMMANDS):
        for match in compiled(_CREDENTIALS).finditer(lower):
            start, end = match.span(match.lastindex or 0)
            if not is_placeholder(text[start:end]) and (match[2] or is_token(text[start:end])):
                yield "credential", start, end


def _hex(text: str, is_commit: Callable[[str], bool] | None) -> Iterator[Span]:
    for match in compiled(_HEX).finditer(text):
        # An escape such as `%3D` ends in hex digits too, and must not hide the commit that follows it.
        known = is_commit and (is_commit(match[0]) or (len(match[0]) <= 42 and is_commit(match[0][-40:])))
        if not known and not is_placeholder(match[0]):
            yield "long-hex", *match.span()
