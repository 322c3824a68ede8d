"""The scrubber's recall on generated secrets, and its false alarms on real docs and chats, beside detect-secrets.

The kinds follow their vendors' formats, whether or not we have a rule for them. The list and the rules have one
author, so it is no blind test. Prints Markdown tables.
"""

from __future__ import annotations

import base64
import json
import os
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from oxflow_brain.secrets import Scrubber

PROJECT = Path(__file__).resolve().parents[2]
SHARED = PROJECT.parent / "shared"
SAMPLES = 20

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "p": string.ascii_letters + string.digits + "!#%*^_+-",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": string.digits,
}
UUID = "{h8}-{h4}-{h4}-{h4}-{h12}"
# `{a36}` is 36 characters of alphabet `a`. `«…»` marks the secret where only its setting makes it one.
KINDS = {
    "Anthropic": "sk-ant-api03-{u93}AA",
    "Anthropic OAuth": "sk-ant-oat01-{u95}",
    "OpenAI project": "sk-proj-{u74}T3BlbkFJ{u74}",
    "OpenAI legacy": "sk-{a20}T3BlbkFJ{a20}",
    "OpenRouter": "sk-or-v1-{h64}",
    "Groq": "gsk_{a52}",
    "Hugging Face": "hf_{a34}",
    "Mistral": "{a32}",
    "GitHub classic": "ghp_{a36}",
    "GitHub app": "ghs_{a36}",
    "GitHub fine-grained": "github_pat_{a22}_{a59}",
    "GitLab": "glpat-{u20}",
    "Atlassian": "ATATT3{u177}={h8}",
    "AWS key id": "AKIA{U16}",
    "AWS secret key": "{b40}",
    "Google API": "AIza{u35}",
    "Google OAuth secret": "GOCSPX-{u28}",
    "Google access token": "ya29.{u140}",
    "Azure client secret": "{a3}8Q~{u34}",
    "Azure storage": "AccountName=app;AccountKey=«{b86}==»;EndpointSuffix=core.windows.net",
    "Azure SAS": "https://app.blob.core.windows.net/c?sv=2022-11-02&sp=r&sig=«{a43}%3D»",
    "Cloudflare": "{u40}",
    "DigitalOcean": "dop_v1_{h64}",
    "Heroku legacy": UUID,
    "Slack bot": "xoxb-{d12}-{d13}-{a24}",
    "Slack user": "xoxp-{d12}-{d12}-{d13}-{h32}",
    "Slack webhook": "https://hooks.slack.com/services/T{U10}/B{U10}/«{a24}»",
    "Discord bot": "MT{a24}.G{u5}.{u38}",
    "Discord webhook": "https://discord.com/api/webhooks/{d19}/«{u68}»",
    "Telegram bot": "{d10}:AA{u33}",
    "Stripe": "sk_live_{a99}",
    "Stripe webhook": "whsec_{a32}",
    "Square": "sq0csp-{u43}",
    "Shopify": "shpat_{h32}",
    "Twilio": "SK{h32}",
    "SendGrid": "SG.{u22}.{u43}",
    "Mailgun": "key-{h32}",
    "Mailchimp": "{h32}-us14",
    "npm": "npm_{a36}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{u150}",
    "crates.io": "cio{a32}",
    "Docker Hub": "dckr_pat_{u27}",
    "Artifactory": "AKCp{a69}",
    "Terraform Cloud": "{a14}.atlasv1.{a67}",
    "Vault": "hvs.{u95}",
    "Databricks": "dapi{h32}",
    "Datadog": "{h32}",
    "Sentry": "sntryu_{h64}",
    "Linear": "lin_api_{a40}",
    "Notion": "ntn_{d11}{a35}",
    "Airtable": "pat{a14}.{h64}",
    "JWT": "{jwt}",
    "RSA key": "-----BEGIN RSA {pk}-----\n«{b64}»\n{b64}\n{b64}\n{b22}==\n-----END RSA {pk}-----",
    "OpenSSH key": "-----BEGIN OPENSSH {pk}-----\n«{b70}»\n{b70}\n{b31}=\n-----END OPENSSH {pk}-----",
    "Postgres URL": "postgres://app:«{a16}»@db.internal:5432/app",  # gitleaks:allow
    "Password in a URL": "https://deploy:«{l12}»@git.example.org/app.git",  # gitleaks:allow
    "Password in YAML": "  password: «{p14}»",
    "Password in code": 'db_password = "«{p14}»"',
    "Basic header": "Authorization: Basic «{b34}==»",
    "Hex signing key": "{h64}",
}
NAMED = ("export SERVICE_API_KEY={}", '  "token": "{}",')
UNNAMED = ("I tried {} and it still fails.", "401 Unauthorized: invalid credential '{}'")


def main() -> None:
    cases = list(generate(random.Random(1)))
    peer = detect_secrets([text for _, _, text, _ in cases])
    rows: dict[str, list[bool]] = {}
    for name, scrubber in {"oxflow, sure rules": Scrubber(), "oxflow, broad rules": Scrubber(broad=True)}.items():
        rows[name] = [is_gone(secret, scrubber.redact(text)) for _, _, text, secret in cases]
    rows["detect-secrets"] = [bool(count) for count in peer]
    print(f"| {len(KINDS)} kinds, {SAMPLES} of each | Recall | In context | Bare in prose | Kinds always caught |")
    print("|---|--:|--:|--:|--:|")
    missed = {}
    for name, caught in rows.items():
        split = [[hit for hit, case in zip(caught, cases, strict=True) if case[1] is named] for named in (True, False)]
        missed[name] = Counter(case[0] for hit, case in zip(caught, cases, strict=True) if not hit)
        shares = " | ".join(f"{sum(hits) / len(hits):.1%}" for hits in (caught, *split))
        print(f"| {name} | {shares} | {len(KINDS) - len(missed[name])} |")
    print("\nFor oxflow no part of the value may be left; for detect-secrets any alarm on the text counts.")
    print("The broad rules missed:", ", ".join(f"{kind} ({n})" for kind, n in missed["oxflow, broad rules"].items()))
    if SHARED.is_dir():
        false_alarms()


def generate(rng: random.Random) -> Iterator[tuple[str, bool, str, str]]:
    """For each sample: its kind, whether a name stands beside it, the text, and the secret in it."""

    def fill(match: re.Match[str]) -> str:
        if match[1] == "pk":
            return "PRIVATE KEY"
        if match[1] == "jwt":
            parts = (b'{"alg":"HS256","typ":"JWT"}', b'{"sub":"%d"}' % rng.getrandbits(40), rng.randbytes(32))
            return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        return "".join(rng.choices(ALPHABETS[match[1][0]], k=int(match[1][1:])))

    for kind, shape in KINDS.items():
        for number in range(SAMPLES):
            value = re.sub(r"\{(\w+)\}", fill, shape)
            if marked := re.search("«(.+)»", value):
                yield kind, True, re.sub("[«»]", "", value), marked[1]
            else:
                place = (*NAMED, *UNNAMED)[number % 4]
                yield kind, place in NAMED, place.format(value), value


def is_gone(secret: str, text: str) -> bool:
    text = re.sub(r"\[REDACTED:[\w-]+\]", "", text)  # A marker names the vendor, as the token's prefix did.
    return not any(secret[start : start + 6] in text for start in range(len(secret) - 5))


def false_alarms() -> None:
    """The shared data holds no live secret, so every alarm counts as false."""
    docs = [path.read_text(errors="replace") for path in sorted(SHARED.glob("repos/*/**/*")) if path.is_file()]
    files = sorted(SHARED.glob("transcripts/**/*.jsonl"))
    chats = ["\n".join(strings([json.loads(line) for line in file.open()])) for file in files]
    sizes = [sum(len(text.encode(errors="replace")) for text in texts) / 1e6 for texts in (docs, chats)]
    print(f"\n| Lines with a false alarm | Docs ({sizes[0]:.1f} MB) | Chats ({sizes[1]:.1f} MB) | CPU ms a MB |")
    print("|---|--:|--:|--:|")
    for name, scrubber in {"oxflow, sure rules": Scrubber(), "oxflow, broad rules": Scrubber(broad=True)}.items():
        start = time.process_time()
        counts = [sum(len({s.line for s in scrubber.find(text)}) for text in texts) for texts in (docs, chats)]
        print(f"| {name} | {counts[0]} | {counts[1]} | {(time.process_time() - start) * 1000 / sum(sizes):.0f} |")
    start = os.times().children_user
    counts = [sum(detect_secrets(texts)) for texts in (docs, chats)]
    speed = (os.times().children_user - start) * 1000 / sum(sizes)
    print(f"| detect-secrets | {counts[0]} | {counts[1]} | {speed:.0f} |")
    print("\nCommit hashes count against the broad rules here, since these chats' repos are not at hand.")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def detect_secrets(texts: list[str]) -> list[int]:
    """How many lines it flags in each text, with its default rules and no online verification."""
    print(f"detect-secrets on {len(texts)} texts", file=sys.stderr)
    places = (PROJECT / ".tools/peers/bin/detect-secrets", Path(sys.executable).with_name("detect-secrets"))
    program = next((place for place in places if place.exists()), None) or sys.exit("Run scripts/bench to install it.")
    with tempfile.TemporaryDirectory(prefix="oxflow-bench-") as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(f"{text}\n", errors="replace")
        command = [str(program), "--cores", "1", "scan", "--all-files", "--no-verify"]
        env = {"HOME": folder, "PATH": os.defpath, "LANG": "C.UTF-8"}
        found = json.loads(subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True).stdout)
    alarms = (found["results"].get(f"{number}.txt", ()) for number in range(len(texts)))
    return [len({alarm["line_number"] for alarm in each}) for each in alarms]


if __name__ == "__main__":
    main()
