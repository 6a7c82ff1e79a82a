"""Every key here is generated when the tests run, and none was ever issued."""

import json
import sys
from random import Random

import pytest

from benchmarks.made_up_keys import COMMON, HARMLESS, OTHERS, SURROUNDINGS, drawn, placed
from sync_hermes.standalone.shared.secrets import findings, redacted
from sync_hermes.standalone.shared.secrets.redaction import without_keys
from tests.support.rules import Hooked, logged, put_in_force, results_in
from tests.support.scripted_model import calls

GATE, REDACT = "gates.no_tokens_in_code", "gates.redact_terminal_output"


def made_up(shape):
    return drawn(shape, Random(shape))


def filled(template):
    return drawn(template, Random(7))


GITHUB, OPAQUE = made_up(COMMON["GitHub, classic"]), made_up("<a32>")


def output_of(hooked, text, tool="terminal"):
    return json.loads(hooked.call(tool, gives={"output": text, "exit_code": 0}))["output"]


def test_each_kind_is_found_wherever_it_stands_but_a_bare_one_of_no_shape():
    missed = {
        (kind, where)
        for kind, shape in COMMON.items()
        for where, surrounding in SURROUNDINGS.items()
        if not any(findings(placed(made_up(shape), surrounding)))
    }

    assert missed == {("AWS secret", "bare"), ("Twilio auth token", "bare")}


@pytest.mark.parametrize(
    "code",
    [
        'os.environ["SERVICE_API_KEY"] = "<h32>"',
        'token = os.getenv("TOKEN", "<a24>")',
        'api_key: str = "<uuid>"',
        'SECRET = (\n    b"<b44>"\n)',
        'key = "<a32>"',
        r'body = "{\"client_secret\": \"<u30>\"}"',
        'request.add_header("Authorization", "Basic <b28>")',
        'connect("postgresql://app:<a14>@db.invalid/app")',
        'connect(password="Winter<d4>!")',
        'get(url, auth=("app", "<a20>"))',
        'terminal("deploy --api-token <a24>")',
        'terminal("curl -u app:<a20> $URL")',
        r'text = "first\nghp_<a36>"',
        'private_key = "0x<h64>"',
    ],
)
def test_a_credential_is_found_by_its_setting(code):
    assert any(findings(filled(code)))


@pytest.mark.parametrize(
    "code",
    [
        'key = os.environ["OPENAI_API_KEY"]; get(url, headers={"Authorization": f"Bearer {key}"})',
        'api_key = "sk-your-api-key-goes-here-and-nowhere-else"',
        f'token = "ghp_{"x" * 36}"',
        'api_key = "<YOUR_API_KEY>"; password = "${DB_PASSWORD}"; secret = "changeme"',
        'url = f"postgresql://{user}:{password1}@{host}/app"',
        'url = "postgresql://postgres:postgres@localhost:5432/app"',
        "token = base64.urlsafe_b64encode(os.urandom(32)); key = x25519.X25519PrivateKey",
        "password = args.password2 or sha256_of(b64_text)",
        'token = "0x<h40>"; token_id = "<a24>"; nextPageToken = "<a40>"',
        'public_key = "<b44>"; idempotency_key = "<uuid>"; key = "<h64>"',
        's3.get_object(Key="uploads/2024/<a22>.png")',
        'model_key = "Llama-3.1-70B-Instruct-Turbo"; secret = "production/database/primary"',
        'if text.startswith("-----BEGIN RSA PRIVATE KEY-----"): print("a key")',
        'integrity = "sha512-<b86>=="; image = "app@sha256:<h64>"',
        '__all__ = ["MLKEM768X25519PrivateKey", "MLKEM768X25519PublicKey"]',
        'pwd = "/srv/app2/releases"; import sklearn; hf_hub_download(npm_package_version)',
        *(f'value = "{shape}"' for shape in HARMLESS.values()),
    ],
)
def test_everyday_code_is_left_alone(code):
    assert redacted(filled(code)) == filled(code)


def test_a_block_names_the_kind_and_line_and_never_the_value(hooked):
    said = hooked.call("execute_code", code=f"import os\n\nvalue = '{GITHUB}'")

    assert hooked.ran is None
    assert "Line 3 of the code holds what looks like a GitHub token" in said
    assert "script file" in said
    assert "environment" in said
    assert logged(hooked.places.home) == [(GATE, "blocked")]
    assert "a GitHub token" in hooked.places.block_log.read_text()
    assert GITHUB[4:12] not in said + hooked.places.block_log.read_text()


def test_the_homes_own_secrets_are_known_by_value_and_its_settings_are_not(hooked):
    assert not hooked.blocks("execute_code", code="print('plain old words')")
    hooked.places.env.write_text(
        'export MAIL_PASSWORD="plain old words"\r\n'
        "DOOR_PIN=804417 # The side door.\n"
        "DATABASE_URL=postgresql://app:sea%2Fhorse@db.invalid/app\n"
        'NOTE_SECRET="two\\nlines of it"\n'
        f"WHATEVER={OPAQUE}\n"
        "MODEL=owl-alpha\nMAX_TOKENS=128000\nLOCAL_API_KEY=ollama\nSSH_KEY=~/.ssh/deploy\n"
        "EMPTY_TOKEN=\nSYNC_URL=http://127.0.0.1:8420\n"
    )
    settings = "owl-alpha 128000 ollama ~/.ssh/deploy http://127.0.0.1:8420 18044170"

    for secret in ("plain old words", "804417", "sea/horse", "two\nlines of it", OPAQUE):
        said = hooked.call("execute_code", code=f"print({secret!r})")
        assert hooked.ran is None
        assert "in this home's .env" in said
        assert secret not in said
        assert output_of(hooked, f"got\n{secret}.") == "got\n[redacted]."
    assert not hooked.blocks("execute_code", code=f"print({settings!r})")
    assert output_of(hooked, settings) == settings


@pytest.mark.parametrize("tool", ["terminal", "process", "execute_code"])
def test_output_loses_its_secrets_and_nothing_else(hooked, tool):
    kinds = ("agent", "human", "service", "link", "session", "invite")
    keys = [made_up(f"sync_{kind}_<h48>") for kind in kinds] + [made_up("<pem>")]
    commit = made_up("<h40>")
    text = "\n".join([f'é "{commit}"\\', *keys, f"db_token: {OPAQUE}", "done"])

    assert output_of(hooked, text, tool).splitlines() == [
        f'é "{commit}"\\',
        *["[redacted]"] * len(keys),
        "db_token: [redacted]",
        "done",
    ]


def test_results_of_other_shapes_are_redacted_too(hooked):
    listed = hooked.call("process", gives={"processes": [{"command": f"run {GITHUB}", "pid": 7}]})
    cut_off = hooked.call("terminal", gives=json.dumps({"output": f"a\n{GITHUB}"})[:-2])

    assert json.loads(listed) == {"processes": [{"command": "run [redacted]", "pid": 7}]}
    assert cut_off == r'{"output": "a\n[redacted]'


def test_a_private_key_goes_whole_though_escaped_or_cut_off():
    key = made_up("<pem>")

    assert redacted(json.dumps({"pem": key, "n": 1})) == '{"pem": "[redacted]", "n": 1}'
    assert redacted("\n".join([*key.splitlines()[:4], "$ ls"])) == "[redacted]\n$ ls"


def test_each_rule_can_be_switched_off_alone(tmp_path):
    no_gate = Hooked(tmp_path / "one", {GATE: False})
    no_redaction = Hooked(tmp_path / "other", {REDACT: False})

    assert not no_gate.blocks("execute_code", code=repr(GITHUB))
    assert output_of(no_gate, GITHUB) == "[redacted]"
    assert no_redaction.blocks("execute_code", code=repr(GITHUB))
    assert output_of(no_redaction, GITHUB) == GITHUB


def test_code_too_long_to_check_is_blocked(hooked):
    assert "too long" in hooked.call("execute_code", code="#" * 2_000_001)


@pytest.mark.parametrize("kind", ["GitLab", "SendGrid", "Sync"])
def test_the_service_redacts_the_formats_that_the_gate_knows(kind):
    assert without_keys(f"Use {made_up(COMMON[kind])} now") == "Use (redacted) now"


def test_the_service_redacts_a_key_that_was_cut_short():
    assert without_keys(f"Use {made_up('ghp_<h12>')} now") == "Use (redacted) now"


def test_the_service_redacts_an_invite():
    assert without_keys(f"Use {made_up('sync_invite_<h48>')} now") == "Use (redacted) now"


def test_in_the_real_hermes(hermes, tmp_path):
    own, groq = "plain old words", made_up(OTHERS["Groq"])
    printed = [made_up(COMMON[kind]) for kind in ("Sync", "GitLab", "SendGrid")] + [own]
    commit = made_up("<h40>")
    (hermes.home / ".env").write_text(f'MAIL_PASSWORD="{own}"\n')
    (tmp_path / "notes.txt").write_text("\n".join([commit, *printed]))
    (tmp_path / "send.py").write_text(
        "import os\nopen('sent', 'w').write(os.environ['MAIL_PASSWORD'])"
    )
    put_in_force(hermes.home)

    def writes(name, value):
        return calls("execute_code", code=f"open('{tmp_path / name}', 'w').write('{value}')")

    def waits(request):
        started = json.loads(results_in(request)[-1])
        return calls("process", action="wait", session_id=started["session_id"], timeout=60)

    _, requests = hermes.say(
        "Go.",
        writes("github", GITHUB),
        writes("groq", groq),  # Only Hermes knows this prefix.
        writes("own", own),
        writes("commit", commit),
        calls("terminal", command=f"{sys.executable} send.py"),
        calls("terminal", command="cat notes.txt"),
        calls("execute_code", code=f"print(open('{tmp_path}/notes.txt').read())"),
        calls("terminal", command="cat notes.txt", background=True),
        waits,
    )

    assert not any((tmp_path / name).exists() for name in ("github", "groq", "own"))
    assert (tmp_path / "commit").read_text() == commit
    assert (tmp_path / "sent").read_text() == own  # The way that the block recommends.
    assert logged(hermes.home).count((GATE, "blocked")) == 3
    results = results_in(requests[-1])
    for result in (results[5], results[6], results[8]):
        output = json.loads(result)["output"]
        assert commit in output
        assert output.count("[redacted]") == len(printed)
    for secret in (GITHUB, groq, *printed):
        assert secret[-15:] not in "".join(results) + (hermes.home / "logs/rules.jsonl").read_text()
