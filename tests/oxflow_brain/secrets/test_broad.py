import json

import pytest

from oxflow_brain.secrets import Scrubber
from oxflow_brain.secrets.broad import commit_lookup
from support import commit, git
from support.fakes import HEX, TOKEN, noise


def redact(text, **options):
    return Scrubber(broad=True, **options).redact(text)


@pytest.mark.parametrize(
    ("place", "value", "rule"),
    [
        ("sig {} ok", noise(40, HEX), "long-hex"),
        ("0x{}", noise(64, HEX.upper()), "long-hex"),
        ("see {} now", "postgres://db.internal:5432/app", "database-url"),
        ('"{}"', "mongodb+srv://user:pass@cluster/app?ssl=true", "database-url"),
        ("DATABASE_URL={}", "sqlite:///data/app.db", "database-url"),
        ("DATABASE_URL: '{}'", "host=db user=app", "database-url"),
        ("DATABASE_URL={}", "https://db.example.com", "database-url"),
        ("AWS_SESSION_TOKEN: {}", f"{noise(60)}+/==", "aws-value"),
        ("AWS_PROFILE={} make", "production", "aws-value"),
        ("secret_key = {}", f"/a{noise(18)}/{noise(19)}", "credential"),
        ("password = '{}'", "correct.horse", "password"),
        ('"SecretAccessKey": "{}",', noise(40), "credential"),
        ("password={}", "letmein", "password"),
        ("DB_PASSWORD={}\nNEXT=1", "my_secret_password", "password"),
        ("  password: {}", "Tr0ub4dor&3", "password"),
        ("  password: {}", "Xk(9$mQ!z", "password"),
        ('password = "{}"', "two words", "password"),
        ('password = "{}"', "пароль", "password"),
        ('password: str = "{}"', "hunter2", "password"),
        ("config['password'] = '{}'", "hunter2", "password"),
        ("**Password:** `{}`", "hunter2", "password"),
        (r"{{\"password\": \"{}\"}}", "hunter2", "password"),
        ("<password>{}</password>", "hunter2", "password"),
        ("the password is {}.", "hunter2", "password"),
        ("psql --password {} -h db", "letmein", "password"),
        ("Server=db;Pwd={};", "hunter2", "password"),
        ("apiKey: '{}',", "short-but-real", "credential"),
        ("client_secret={}", "0b5f3c1e-8a54-4a0e-9d5e-2f6f1f0c7a11", "credential"),
        ("Authorization: Basic {}", f"{noise(22)}==", "token"),
        ("use Bearer {} here", noise(32), "credential"),
        ("curl -s -u ada:{} host", "hunter2", "credential"),
        ("docker login -u ci -p {} registry", "hunter2", "credential"),
        ("docker login -u ci \\\n  -p '{}'", "two words", "credential"),
        ("redis-cli -h db -a {} ping", "hunter2", "credential"),
        ("sqlcmd -S db -U sa -P {}", "hunter2", "credential"),
        ("mongosh -u ada -p {}", "hunter2", "credential"),
        ("ldapsearch -x -w {}", "hunter2", "credential"),
        ("openssl pkcs12 -passin pass:{}", "hunter2", "credential"),
        ('admin_pw = "{}"', "hunter2", "password"),
        ("mysql -u root -p{} app", "hunter2", "credential"),
        ("key {}", f"sk-ant-{noise(12)}", "api-key"),
    ],
    ids=lambda value: value[:20],
)
def test_only_a_transcript_loses(place, value, rule):
    text = place.format(value)
    assert redact(text) == place.format(f"[REDACTED:{rule}]")
    assert redact(redact(text)) == redact(text)
    assert Scrubber().find(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "0b5f3c1e-8a54-4a0e-9d5e-2f6f1f0c7a11 toolu_01A09q90qw90lq917835lq9 msg_013Zva2CMHLNnXjNJJKqJ2EF",
        f"short {noise(39, HEX)}, and the null commit {'0' * 40}",
        "AbstractSingletonProxyFactoryBeanPasswordResetTokenProvider",
        "def login(password: str, token: Optional[str] = None, secret: bytes) -> None:",
        "connect(password=password, api_key=args.api_key, token=access_token, secret=load_secret())",
        "const password = req.body.password; const token = await getToken(); if (password == other) {}",
        "password = os.environ['DB_PASSWORD']\nsecret = settings.SECRET\ntoken = refreshedBearer",
        "password: ${DB_PASSWORD}\nAPI_KEY=$KEY\nTOKEN=<your token>\nsecret: ${{ secrets.X }}\nPASSWORD=",
        "max_tokens=4096, token_count: 12345678, key: value, sort_key='created_at', CACHE_KEY = 'user-profile'",
        "PWD=/srv/app PASSWORD_FILE=/run/secrets/db private_key: ./keys/dev.pem",
        "All tests pass: 177. The password is required. credentials: 'same-origin'. Pass to `EncryptedJSON`.",
        "src/home/page.tsx https://example.com/home/news /Users/Shared/x /usr/lib/python3",
    ],
    ids=lambda value: value[:24],
)
def test_identifiers_code_and_paths_survive(text):
    assert redact(text) == text


def test_commits_of_the_code_repo_survive(tmp_path):
    amended = git(commit(tmp_path), "rev-parse", "HEAD")
    git(tmp_path, "commit", "--amend", "--allow-empty", "-m", "Again")
    known = f"{amended} {git(tmp_path, 'rev-parse', 'HEAD')} ?at%3D{amended}"
    assert redact(f"{known} {noise(40, HEX)}", is_commit=commit_lookup(tmp_path)) == f"{known} [REDACTED:long-hex]"


@pytest.mark.parametrize(
    ("path", "short"),
    [
        ("/home/ada/app/x.py", "~/app/x.py"),
        ("cd '/Users/ada.l'", "cd '~'"),
        ("file:///Users/ada/x", "file://~/x"),
        (r"C:\Users\Ada Lovelace\app", r"~\app"),
        (r"C:\\Users\\ada\\app", r"~\\app"),
        ("/mnt/c/Users/ada/app", "~/app"),
        ("/Users/ada/.claude/projects/-Users-ada-app/x.jsonl", "~/.claude/projects/~-app/x.jsonl"),
    ],
)
def test_home_folders_are_shortened(path, short):
    assert redact(path) == short


def test_an_unusual_home_is_shortened_too(monkeypatch):
    monkeypatch.setenv("HOME", "/data/ada")
    assert redact("/data/ada/app /data/adam /x/data/ada") == "~/app /data/adam /x/data/ada"


def test_json_loses_secrets_in_keys_values_and_named_fields():
    scrubber = Scrubber(broad=True)
    record = {TOKEN: [{"password": "letmein", "input_tokens": 3, "note": f"use {TOKEN}", "token": "next"}, None]}
    clean = scrubber.redact_json(record)
    marker = "[REDACTED:github-token]"
    fields = {"password": "[REDACTED:password]", "input_tokens": 3, "note": f"use {marker}", "token": "next"}
    assert clean == {marker: [fields, None]}
    assert scrubber.counts == {"github-token": 2, "password": 1}
    assert "letmein" in json.dumps(record)


@pytest.mark.parametrize(
    "command",
    [
        "docker login && docker run -p 8080:80 app",
        "mkdir -p build; redis-cli ping | tee -a log",
        "mysql -u root -p app",
        'docker login -u ci -p "$TOKEN"',
        "docker login --password-stdin",
    ],
)
def test_other_flags_are_no_passwords(command):
    assert redact(command) == command


@pytest.mark.parametrize("split", ["ghp&#95;{}", "ghp&lowbar;{}", "&#x67;hp_{}", "ghp_&shy;{}", "ghp_{}&#65;"])
def test_a_token_that_an_entity_splits_is_found_by_the_sure_rules(split):
    assert Scrubber().redact(f"a &amp; {split.format(noise(36))} b") == "a &amp; [REDACTED:github-token] b"
