import json
import re
from urllib.parse import urlsplit

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from oxflow_brain.secrets import PLAIN_MARKER, Scrubber
from support import shared
from support.fakes import HEX, KEY, TOKEN, noise, pem

JWT = f"eyJ{noise(33)}.eyJ{noise(60)}.{noise(43)}"


def redact(text, **options):
    return Scrubber(**options).redact(text)


@pytest.mark.parametrize(
    ("rule", "secret"),
    [
        ("anthropic-key", KEY),
        ("openai-key", f"sk-proj-{noise(40)}_{noise(33)}-{noise(80)}"),
        ("api-key", f"sk-{noise(48)}"),
        ("api-key", f"sk-or-v1-{noise(64, HEX)}"),
        ("github-token", TOKEN),
        ("github-token", f"github_pat_{noise(22)}_{noise(59)}"),
        ("gitlab-token", f"glpat-{noise(6)}-{noise(7)}_{noise(5)}"),
        ("aws-key-id", "AKIA" + noise(16, "ABCDEFGHJKMNPQRSTUVWXYZ")),
        ("google-key", f"AIza{noise(35)}"),
        ("slack-token", f"xoxb-{noise(12, '123')}-{noise(13, '456')}-{noise(24)}"),
        ("stripe-key", f"sk_live_{noise(24)}"),
        ("sendgrid-key", f"SG.{noise(22)}.{noise(43)}"),
        ("npm-token", f"npm_{noise(36)}"),
        ("vault-token", f"hvs.{noise(90)}"),
        ("telegram-token", f"{noise(10, '12345')}:AA{noise(33)}"),
        ("terraform-token", f"{noise(14)}.atlasv1.{noise(67)}"),
        ("jwt", JWT),
        ("private-key", pem()),
        ("private-key", pem("PGP PRIVATE KEY BLOCK")),
    ],
    ids=lambda value: value[:14],
)
@pytest.mark.parametrize("place", ["{}", "é 密 `{}`.", "X='{}';", r"one\n{}\n", "\x1b[1;32m{}\x1b[0m", "?a%3D{}&b"])
def test_a_secret_goes_whole_and_its_surroundings_stay(rule, secret, place):
    text = (scrubber := Scrubber()).redact(place.format(secret))
    assert text == place.format(f"[REDACTED:{rule}]" + "\n" * secret.count("\n"))
    assert scrubber.counts == {rule: 1}


@pytest.mark.parametrize(
    "escape",
    [
        "\x1b[m\x1b[K",
        "\x1b[38;5;196m",
        "\x1b(B",
        "\x1b]8;;file:///a\x1b\\",
        r"\u001b[0m",
        r"\033[1m",
        "^[[m",
        "\x1b[m\x0f",
        r"\\u001b[0m",
        "␛[0m",
    ],
)
@pytest.mark.parametrize("secret", [KEY, TOKEN, JWT], ids=["key", "token", "jwt"])
def test_a_colour_code_anywhere_in_a_secret_does_not_hide_it(secret, escape):
    for cut in range(len(secret) + 1):
        text = redact(f"é {escape}{secret[:cut]}{escape}{secret[cut:]}{escape} end").replace(escape, "")
        assert re.fullmatch(r"é \[REDACTED:[a-z-]+\] end", text), cut


def test_the_coloured_start_of_a_private_key_goes():
    lines = pem().split("\n")[:3]
    diff = "".join(f"\x1b[32m+\x1b[m\x1b[32m{line}\x1b[m\n" for line in lines)
    assert redact(diff) == "\x1b[32m+\x1b[m\x1b[32m[REDACTED:private-key]\n\n\x1b[m\n"


@pytest.mark.parametrize("label", ["keys/id_rsa-", "\x1b[35mid\x1b[m\x1b[36m-\x1b[m", "a.txt-12-", "a.txt:12:"])
def test_the_start_of_a_private_key_goes_when_grep_names_the_file_on_each_line(label):
    found = "".join(f"{label}{line}\n" for line in pem().split("\n")[:4])
    assert redact(f"{found}next\n") == f"{label}[REDACTED:private-key]\n\n\n\nnext\n"


@pytest.mark.parametrize("backslash", ["\\", "\\" * 2, "\\" * 4])
def test_markdown_escapes_do_not_hide_a_secret_and_stay_elsewhere(backslash):
    text = re.sub("(?=[_.-])", lambda _: backslash, f"a_b {TOKEN} {KEY} {JWT} c_d")
    markers = "[REDACTED:github-token] [REDACTED:anthropic-key] [REDACTED:jwt]"
    assert redact(text) == f"a{backslash}_b {markers} c{backslash}_d"


@pytest.mark.parametrize("password", [noise(14), "hunter2", "p@ss!w0rd", "a%2Fb9", "correcthorse", "it's:9#x"])
def test_a_url_loses_only_its_password(password):
    assert redact(f"postgres://app:{password}@db:5432/x") == "postgres://app:[REDACTED:url-password]@db:5432/x"


@pytest.mark.parametrize("place", ["AWS_SECRET_ACCESS_KEY={}", 'aws_secret_access_key = "{}"'])
def test_an_aws_secret_key_is_known_by_its_name_and_length(place):
    assert redact(place.format(f"/{noise(19)}+{noise(19)}")) == place.format("[REDACTED:aws-secret-key]")


def test_a_webhook_loses_its_last_part():
    address = "https://hooks.slack.com/services/T0AB12/B0CD34/"
    assert redact(address + noise(24)) == address + "[REDACTED:webhook-url]"


@pytest.mark.parametrize(
    "text",
    [
        f"commit {noise(40, HEX)} and sha256:{noise(64, HEX)}",
        "0b5f3c1e-8a54-4a0e-9d5e-2f6f1f0c7a11",
        "password = 'hunter2'",
        "postgres://user:pass@host/db https://user:password@example.com amqp://guest:guest@localhost",
        "https://x-access-token:${TOKEN}@github.com https://ci:$CI_TOKEN@host https://a:<password>@host",
        "redis://:{password}@host mysql://root:****@db https://u:YOUR_PASSWORD@host https://u:{{pw}}@host",
        "ssh://git@github.com:22/a.git https://example.com:8080/@ada http://localhost:3000?to=a@b.dev",
        '{"url":"http://localhost:3000","owner":"a@b.dev"} http://host:80,ada@example.com',
        "sk-ant-... sk-ant-api03-your-api-key-goes-here sk-ant-api03-" + "x" * 40 + " ghp_" + "X" * 36,
        "task-runner-configuration-2026-v2 risk-assessment-for-the-platform sk-learn-pipeline-for-classification",
        f"disk-{noise(32, HEX)} cache-key-{noise(32, HEX)}",
        "npm_package_dependencies_typescript_version hf_hub_download_with_retries_and_backoff_enabled",
        "A key opens with `-----BEGIN " + "PRIVATE KEY-----` and ends with `-----END " + "PRIVATE KEY-----`.",
        pem("CERTIFICATE"),
        pem("PUBLIC KEY"),
        "/home/ada/project/src/main.py",
    ],
    ids=lambda value: value[:24],
)
def test_what_only_looks_like_a_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "shown",
    [
        lambda key: json.dumps({"private_key": key}),
        lambda key: key.replace("\n", "\r\n"),
        lambda key: "\n".join(f"{number:6}\t{line}" for number, line in enumerate(key.split("\n"), 1)),
        lambda key: "\n".join(f"deploy/keys.txt:{line}" for line in key.split("\n")),
        lambda key: "\n".join(f"> {line}" for line in key.split("\n")[:3]),
        lambda key: key.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n", 1)[:-20],
    ],
    ids=["json", "crlf", "numbered", "grep", "cut-off", "encrypted"],
)
def test_no_line_of_a_private_key_is_left(shown):
    text = redact(shown(pem()) + "\n\nThe next paragraph.")
    assert not [line for line in pem().split("\n")[1:-2] if line[:20] in text]
    assert text.endswith("The next paragraph.")


def test_a_private_key_goes_from_a_list_of_lines():
    lines = ["before", *(f"+{line}" for line in pem().split("\n")), "after"]
    assert Scrubber().redact_json(lines) == ["before", "+[REDACTED:private-key]", *[""] * 6, "after"]


def test_lines_keep_their_numbers():
    text = f"one\n{pem()}\nafter {TOKEN}\nlast"
    assert [(secret.rule, secret.line) for secret in Scrubber().find(text)] == [("private-key", 2), ("github-token", 9)]
    assert redact(text).split("\n")[8:] == ["after [REDACTED:github-token]", "last"]


def test_the_plain_marker_leaves_yaml_and_urls_parsable():
    text = Scrubber().redact(f"title: {TOKEN} leaked\nlinks: [https://a:{noise(12)}@host/x]", PLAIN_MARKER)
    assert urlsplit(yaml.safe_load(text)["links"][0]).hostname == "host"


def test_the_team_adds_patterns_and_exceptions():
    text = f"ACME-1234 ACME-0000 {TOKEN}"
    assert redact(text, patterns=[r"ACME-\d+", "§*"], allow=["-0000$", "^ghp_"]) == (
        f"[REDACTED:team-pattern] ACME-0000 {TOKEN}"
    )


@pytest.mark.parametrize("marker", ["<!-- oxflow:allow-secret -->", "# gitleaks:allow", "# pragma: allowlist secret"])
def test_a_marker_allows_its_own_line_only(marker):
    assert redact(f"{TOKEN} {marker}\n{TOKEN}") == f"{TOKEN} {marker}\n[REDACTED:github-token]"


def test_overlapping_secrets_become_one():
    assert redact(f"id-{TOKEN}!tail", patterns=["id-ghp", r"\w{4}!tail"]) == "[REDACTED:team-pattern]"


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec=None) | st.sampled_from(" \n\"'=:/@\\")), st.text(), st.booleans())
def test_any_text_loses_a_planted_key_and_is_then_stable(before, after, broad):
    scrubber = Scrubber([r"RED\w+"], broad=broad)
    text = f"{before} {KEY} {after}"
    once = scrubber.redact(text)
    assert KEY[20:40] not in once
    assert once.count("\n") == text.count("\n")
    assert scrubber.redact(once) == once


@pytest.mark.parametrize(
    "unit",
    [
        *("a", "0", "eyJ", "eyJ-", "sk-", " sk-a", "SG.", "-AKIA", "xoxb-", "dp.st.", "://", "://a:", "://a:b@"),
        *("-----BEGIN " + "PRIVATE KEY-----", "\\", "password", "password=", "token=a.", "token='", 'pwd:"\\', "curl "),
        *("/home/", "C:\\", "bearer ", "mysql ", "key_", "redis", "secret=aB_", " "),
    ],
)
def test_a_long_repeat_is_read_in_one_pass(unit):
    """A pattern that backtracked would run for hours here."""
    text = "PRIVATE KEY @ " + unit * (200_000 // len(unit)) + f"\n{TOKEN}"
    assert TOKEN not in redact(text, broad=True)


def test_real_docs_raise_no_alarm():
    files = [path for path in shared("repos").rglob("*") if path.is_file()]
    assert len(files) > 400
    assert [path.name for path in files if Scrubber().find(path.read_text(errors="replace"))] == []
