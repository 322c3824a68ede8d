"""The sure rules, which apply everywhere: vendors' tokens, JWTs, private keys, and passwords in URLs.

Clean text is the common case, so plain byte searches decide which patterns run at all. Each pattern either bounds
its repeats or consumes what they read, which keeps the time linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

_B62 = "[A-Za-z0-9]"
_URL = "[A-Za-z0-9_-]"
_B64 = "[A-Za-z0-9+/]"
_HEX = "[A-Fa-f0-9]"

# A vendor's tokens: the rule's name, its prefixes, and the pattern of what follows one. A prefix is literal, so that a
# rule is compiled and run only for text that holds it. Lengths are the vendors' own or a little less, and open-ended,
# so that a longer token is taken whole.
_TOKENS: tuple[tuple[str, str, str], ...] = (
    ("anthropic-key", "sk-ant-", f"{_URL}{{20,}}"),
    ("openai-key", "sk-proj- sk-svcacct- sk-admin-", f"{_URL}{{20,}}"),
    ("api-key", "sk-", f"{_URL}{{20,}}"),
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", f"{_B62}{{30,}}"),
    ("github-token", "github_pat_", r"\w{40,}"),
    ("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent- glsoat-", rf"{_URL}{{20,}}(?:\.\w\w\.\w{{9}})?"),
    ("aws-key-id", "AKIA ASIA ABIA ACCA", f"[A-Z0-9]{{16}}(?!{_B62})"),
    ("aws-bedrock-key", "ABSK", f"{_B64}{{100,}}=*"),
    ("google-key", "AIza", f"{_URL}{{35,}}"),
    ("google-secret", "GOCSPX-", f"{_URL}{{24,}}"),
    ("google-token", "ya29.", rf"(?:[a-z]\.)?{_URL}{{30,}}"),
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxc- xoxe- xapp-", r"[A-Za-z0-9-]{18,}"),
    ("stripe-key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", f"{_B62}{{20,}}"),
    ("webhook-secret", "whsec_", f"{_B64}{{24,}}=*"),
    ("sendgrid-key", "SG.", rf"{_URL}{{20,24}}\.{_URL}{{39,}}"),
    ("twilio-key", "SK", f"[a-f0-9]{{32}}(?!{_B62})"),
    ("mailgun-key", "key-", rf"(?<![\w/-]key-)[a-f0-9]{{32}}(?!{_B62})"),
    ("brevo-key", "xkeysib-", f"{_HEX}{{64}}-{_B62}{{16}}"),
    ("npm-token", "npm_", f"{_B62}{{36,}}"),
    ("pypi-token", "pypi-Ag", f"{_URL}{{50,}}"),
    ("rubygems-key", "rubygems_", f"{_HEX}{{48,}}"),
    ("docker-token", "dckr_pat_ dckr_oat_", f"{_URL}{{24,}}"),
    ("huggingface-token", "hf_ api_org_", f"{_B62}{{34,}}"),
    ("groq-key", "gsk_", f"{_B62}{{48,}}"),
    ("xai-key", "xai-", f"{_B62}{{70,}}"),
    ("perplexity-key", "pplx-", f"{_B62}{{48,}}"),
    ("replicate-token", "r8_", f"{_B62}{{37,}}"),
    ("langsmith-key", "lsv2_pt_ lsv2_sk_", f"{_HEX}{{32}}_{_HEX}{{10}}"),
    ("pinecone-key", "pcsk_", r"\w{50,}"),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", f"{_HEX}{{64,}}"),
    ("heroku-key", "HRKU-", f"{_URL}{{36,}}"),
    ("netlify-token", "nfp_", f"{_B62}{{36,}}"),
    ("fly-token", "fm2_ fm1a_ fm1r_", f"{_B64}{{100,}}=*"),
    ("supabase-key", "sbp_ sb_secret_", f"{_URL}{{30,}}"),
    ("planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", r"[\w=.-]{31,}\w"),
    ("databricks-token", "dapi", r"[a-f0-9]{32,}(?:-\d)?"),
    ("shopify-token", "shpat_ shpca_ shppa_ shpss_", f"{_HEX}{{32,}}"),
    ("square-token", "sq0atp- sq0csp-", f"{_URL}{{22,}}"),
    ("atlassian-token", "ATATT3", r"[\w=-]{100,}"),
    ("linear-key", "lin_api_", f"{_B62}{{40,}}"),
    ("notion-token", "ntn_ secret_", f"{_B62}{{43,}}"),
    ("figma-token", "figd_", f"{_URL}{{36,}}"),
    ("postman-key", "PMAK-", f"{_HEX}{{24}}-{_HEX}{{34,}}"),
    ("sentry-token", "sntrys_ sntryu_", r"[\w+/=]{60,}"),
    ("grafana-token", "glsa_ glc_", r"[\w+/=]{32,}"),
    ("new-relic-key", "NRAK-", f"{_B62}{{27,}}"),
    ("oxflow-site-key", "oxflow_", f"{_HEX}{{64}}"),
    ("vault-token", "hvs. hvb.", f"{_URL}{{24,}}"),
    ("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", rf"(?:[a-z0-9_-]{{2,35}}\.)?{_B62}{{40,}}"),
    ("pulumi-token", "pul-", f"{_HEX}{{40,}}"),
    ("tailscale-key", "tskey-", f"{_URL}{{30,}}"),
    ("1password-token", "ops_eyJ", r"[\w+/=-]{100,}"),
    ("alibaba-key-id", "LTAI", f"{_B62}{{20}}(?!{_B62})"),
    ("artifactory-key", "AKCp", f"{_B62}{{69}}(?!{_B62})"),
    ("sonar-token", "squ_ sqp_ sqa_", f"{_HEX}{{40,}}"),
    ("openshift-token", "sha256~", f"{_URL}{{43,}}"),
    ("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58,}"),
)

_SHAPED: tuple[tuple[str, str, str], ...] = (
    ("azure-secret", "Q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    ("telegram-token", ":AA", r"(?:bot)?\d{8,12}:AA[\w-]{32,34}"),
    ("discord-token", ".G", r"[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,40}"),
    ("terraform-token", ".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{60,100}"),
    ("airtable-token", "pat", r"pat\w{14}\.[a-f0-9]{64}"),
    ("mailchimp-key", "-us", r"[a-f0-9]{32}-us\d{1,2}"),
)
"""Tokens that are known by their shape instead: the rule's name, a literal that each one holds, and the pattern."""

Span = tuple[str, int, int]
"""A rule's name, and where its secret starts and ends."""

_SHORTEST_TOKEN = b"x" * 20
_IN_WORD = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.+~:"
_WORD_MASK = bytes(ord("x") if byte in _IN_WORD else ord(" ") for byte in range(256))
_PREFIXES = {prefix: (rule, tail) for rule, prefixes, tail in _TOKENS for prefix in prefixes.split()}

# What may stand right before a token although it ends in a letter or digit: `\n`, `\u003d`, `%20` or a colour code.
_ESCAPE = r"(?:\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|\[[0-9;]{0,12}[mK])\Z"
_JWT = r"eyJ[\w-]{8,}+(\.[\w-]{8,}+\.[\w-]{4,}+(?:\.[\w-]++\.[\w-]++)?)?"
# The secret key has no prefix, but its name and its exact length are as sure a sign.
_AWS = r"(?i)aws_secret_access_key[\"']? {0,20}[=:] {0,20}[\"']?(?![\w/]{30}EXAMPLEKEY)([a-z0-9+/]{40})(?![\w+/])"
_KEY_HEAD = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_REST = r"(?>(?:[^-]|-(?!----[BE])){0,16000})-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# Between two lines of a key: line ends, their escapes, quotes, comment signs, line numbers, or a header of its own.
_KEY_GAP = (
    r"(?:\\{1,4}[nr]|\b(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}+|\d{1,7}+(?![A-Za-z+/])|[^A-Za-z0-9])"
)
_KEY_LINES = rf"(?>(?:(?>(?:(?!-----){_KEY_GAP}){{0,60}})[A-Za-z0-9+/]{{16,}}+=*)+)"
_FULL_LINE = r"[A-Za-z0-9+/]{60}"
# `grep -A` puts a file's name before each line.
_LABELLED_LINES = r"(?>(?:\r?\n\S{1,300}?[:-][A-Za-z0-9+/]{60,}+=*+(?![^\r\n]))+)"
_URL_PASSWORD = r"://([^\s/:@\"'`\\]{0,200}+):(?!\d{2,5}[?#,;)|])((?>(?:[^\s/@\"`\\]{1,400}+@){1,4}))(?=[\w\[${<%/])"
_WEBHOOK = (
    r"://(?:hooks\.slack\.com/(?:services|workflows|triggers)(?:/[A-Z0-9]{1,30}+){2,3}(?=/)"
    r"|discord(?:app)?\.com/api/webhooks/\d{1,30}+)/([\w-]{20,})"
)

_REFERENCE = (
    r"\$[{(]|\$(?:[A-Z_][A-Z0-9_]*+|[a-z_]++|\d)\Z|\$env:|\{\{|#\{|%\(|%s\Z|%\w++%\Z"
    r"|\{[\w.\[\]'\"()]*+\}\Z|<[^<>]*+>\Z|\[[^\[\]]*+\]\Z|&lt;|\(REDACTED:"
)
_FILLER = "xX*•.…_-#?0"
_WORDS = r"[A-Z]?[a-z]+|[A-Z]+"
# Whatever words stand in the middle, `your-long-random-password` and `replace_with_a_password` speak to the reader.
_INSTRUCTION = re.compile(
    r"(?:your|(?:change|replace|insert|enter|put|choose)[_-](?:me|this|with|your|an?))(?:[_-][a-z]{1,15}){0,12}"
    r"[_-](?:pass(?:word|phrase)?|pwd|secret|token|key|here)",
    re.I,
)
_EXAMPLE_WORDS = (
    "a access admin api app auth change changeme changeit database db dbpass dev dummy example fake goes guest here "
    "insert key local me my mypass mypassword mysecret mysecretpassword mysql new pass passwd password pat placeholder "
    "postgres pw pwd real redacted redis replace root sample secret secure some strong test testpass the this token "
    "user value with your yourpassword"
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _long_words(text: str) -> str:
    """The runs of token characters that are long enough to be a token, joined by spaces."""
    mask = text.encode("ascii", "replace").translate(_WORD_MASK) + b" "
    words, end = [], 0
    while (start := mask.find(_SHORTEST_TOKEN, end)) >= 0:
        end = mask.find(b" ", start)
        words.append(text[start:end])
    return " ".join(words)


def spans(text: str) -> Iterator[Span]:
    if words := _long_words(text):
        yield from _tokens(text, words)
    if "eyJ" in words:
        yield from (("jwt", *match.span()) for match in compiled(_JWT).finditer(text) if match[1])
    if "_secret_access_key" in words or "_SECRET_ACCESS_KEY" in words:
        yield from (("aws-secret-key", *match.span(1)) for match in compiled(_AWS).finditer(text) if is_token(match[1]))
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    if "://" in text:
        yield from _urls(text)


def starts_word(text: str, start: int) -> bool:
    before = text[max(start - 16, 0) : start]
    return not (before[-1:].isascii() and before[-1:].isalnum()) or bool(compiled(_ESCAPE).search(before))


def _tokens(text: str, words: str) -> Iterator[Span]:
    for prefix in [prefix for prefix in _PREFIXES if prefix in words]:
        rule, tail = _PREFIXES[prefix]
        pattern, position = compiled(f"{re.escape(prefix)}({tail})"), 0
        # `task-…` holds `sk-`, but no word ends in a longer prefix by chance.
        distinct = len(prefix) > 3 and prefix.endswith(("_", "-"))
        while (start := text.find(prefix, position)) >= 0:
            match = pattern.match(text, start) if distinct or starts_word(text, start) else None
            position = match.end() if match else start + 1
            if match and is_token(match[1]):
                yield rule, start, position
    for rule, literal, shape in _SHAPED:
        if literal in words and compiled(shape).search(words):
            for match in compiled(rf"{shape}(?![\w-])").finditer(text):
                if starts_word(text, match.start()) and is_token(match[0]):
                    yield rule, *match.span()


def _private_keys(text: str) -> Iterator[Span]:
    """Each key, even one that is cut off before its end. A header with no key after it is only prose."""
    for head in compiled(_KEY_HEAD).finditer(text):
        lines = compiled(_KEY_LINES).match(text, head.end())
        rest = compiled(_KEY_REST).match(text, lines.end() if lines else head.end())
        # `grep` and the like put a file's name before each line, so a whole block needs only one full line.
        if rest and (compiled(_FULL_LINE).search(rest[0]) or (lines and is_token(lines[0]) and len(rest[0]) < 200)):
            yield "private-key", head.start(), rest.end()
        elif lines and is_token(lines[0]):
            yield "private-key", head.start(), lines.end()
        elif labelled := compiled(_LABELLED_LINES).match(text, head.end()):
            yield "private-key", head.start(), labelled.end()


def _urls(text: str) -> Iterator[Span]:
    if "@" in text:
        for match in compiled(_URL_PASSWORD).finditer(text):
            if not is_example_password(match[2][:-1], user=match[1]):
                yield "url-password", match.start(2), match.end(2) - 1
    if "hooks" in text:
        yield from (
            ("webhook-url", *match.span(1)) for match in compiled(_WEBHOOK).finditer(text) if is_token(match[1])
        )


def is_placeholder(value: str) -> bool:
    """Whether `value` is a variable, a template's slot or a row of filler, as `${TOKEN}`, `<key>` and `xxxx` are."""
    return not value.strip(_FILLER) or re.match(_REFERENCE, value) is not None


def is_example_password(value: str, user: str = "") -> bool:
    """Whether a password is a stock example, such as `pass`, `your_password` or the user's own name."""
    if is_placeholder(value) or value.lower() in (user.lower(), f"{user.lower()}_password", f"{user.lower()}_pass"):
        return True
    if _INSTRUCTION.fullmatch(value):
        return True
    words = re.findall(_WORDS, value)
    is_only_words = "".join(words) == re.sub("[_ -]", "", value)
    return is_only_words and all(word.lower() in _EXAMPLE_WORDS.split() for word in words)


def is_token(body: str) -> bool:
    """Whether what follows a vendor's prefix was drawn at random, and is not `xxxx` or `your-api-key-goes-here`."""
    return any(map(_is_random, re.findall("[A-Za-z0-9]+", body)))


def _is_random(part: str) -> bool:
    one_case = part in (part.lower(), part.upper())
    if len(part) < (8 if one_case else 5) or not part.strip(_FILLER):
        return False
    # Words, even in camel case and with a number after them, change case far less often than a random string does.
    wordy = re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,}+)+)\d{0,4}|[A-Z]++\d{0,4}|\d++", part)
    return not wordy or len(part) >= (16 if one_case else 20)
