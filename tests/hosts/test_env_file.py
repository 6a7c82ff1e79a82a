"""Every reader of a `.env` file sees what Hermes sees."""

from random import Random

import pytest

from sync_hermes.hosts.hermes.env_file import read_variables, with_variable
from sync_hermes.standalone.shared.env_file import read_env_text, variables_in
from sync_hermes.standalone.shared.installation import key_in
from sync_hermes.standalone.shared.secrets import redacted
from sync_hermes.standalone.shared.secrets.known_values import secrets_in
from sync_hermes.standalone.worker.cleaner import Cleaner

PIECES = [
    *("A", "B", "A=", "B=", "\nA=", "\nB = ", "\nC=", '\nC="', "\nD='", "export ", "export", "="),
    *(" ", "\t", "\u00a0", "\x0c", "\n", "\r\n", "\r", "#", " #", '"', "'", '"\n', "'\n"),
    *("\\", "\\n", '\\"', "\\'", "\\\\", "é", "x1", "$", "${A}", "${B:-b}", "${SET}", "${", "}"),
]


def test_the_standard_library_reader_agrees_with_python_dotenv(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("SET", "outside")
    caplog.set_level("ERROR", "dotenv.main")
    random, path, filled = Random(21), tmp_path / ".env", 0
    for _ in range(4_000):
        text = "".join(random.choices(PIECES, k=random.randint(1, 16)))
        path.write_bytes(text.encode())

        expected = read_variables(path)

        assert variables_in(read_env_text(path)) == expected, repr(text)
        filled += any(expected.values())
    assert filled > 1_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_every_reader_keeps_a_hash_sign_in_a_value_in_any_encoding(tmp_path, encoding):
    env = tmp_path / ".env"
    env.write_bytes("SYNC_API_KEY=abc#123 # Mine.\r\nPLACE=behind#the-barn\r\n".encode(encoding))

    assert read_variables(env) == {"SYNC_API_KEY": "abc#123", "PLACE": "behind#the-barn"}
    assert key_in(tmp_path) == "abc#123"
    assert redacted("Use abc#123.", secrets_in(env)) == "Use [redacted]."
    assert Cleaner(tmp_path).clean("It is behind#the-barn.") == "It is [redacted]."


@pytest.mark.parametrize(
    "text",
    [
        "MAIL_PASSWORD=plain old words\nMAIL_PASSWORD=overridden\n",
        'MAIL_PASSWORD="plain old words\n',
        'MAIL_PASSWORD="plain old words" and more\n',
        'NOTE="never closed\nMAIL_PASSWORD="plain old words"\n',
        "AGE=old\nMAIL_PASSWORD=plain ${AGE} words\n",
    ],
)
def test_a_secret_is_known_however_its_line_is_written(tmp_path, text):
    (tmp_path / ".env").write_text(text)

    assert redacted("plain old words", secrets_in(tmp_path / ".env")) == "[redacted]"


def test_setting_a_variable_leaves_every_other_line_as_it_is():
    others = '# Keys\r\nNOTE="two\r\nKEY=lines"\r\n\r\n'
    env = f"{others}  export KEY = old # Mine.\r\nbroken line\r\nKEY=older\r\n"

    assert with_variable(env, "KEY", "new") == f"{others}KEY=new\r\nbroken line\r\n"
    assert with_variable(env, "KEY", None) == f"{others}broken line\r\n"
    assert with_variable("A=1", "KEY", "new") == "A=1\nKEY=new\n"
