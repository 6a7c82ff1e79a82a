import pytest

from tests.support.rules import Hooked, logged

BOUNDED = [
    "pytest tests/test_server.py",
    "npm run build",
    "npx vite build",
    "pip install uvicorn",
    "cd server && make",
    "python train.py --epochs 3",
    "gh run watch 12",
    "docker compose up --abort-on-container-exit",
    "jest --watchAll=false",
    "sleep 30; tail -n 5 out.log",
]
ENDLESS = [
    "npm run dev",
    "npm run build && npm start",
    "PORT=80 .venv/bin/uvicorn app:app",
    "python3 -m http.server 8000",
    "python manage.py runserver",
    "node server.js",
    "docker compose -f dev.yml up --build",
    "tail -n 5 -f out.log",
    "npm test -- --watch",
    "tsc -w",
    "kubectl port-forward svc/db 5432",
    "while true; do date; sleep 5; done",
]


def test_bounded_work_is_converted_with_a_warning(hooked):
    for command in BOUNDED:
        result = hooked.call("terminal", command=command, background=True)
        assert hooked.ran.get("notify_on_complete") is True, command
        assert "Warning" in result
    assert set(logged(hooked.places.home)) == {("gates.notify_on_complete", "converted")}


def test_servers_and_watchers_are_left_alone(hooked):
    for command in ENDLESS:
        hooked.call("terminal", command=command, background=True)
        assert hooked.ran == {"command": command, "background": True}


@pytest.mark.parametrize(
    "args",
    [
        {},
        {"background": "false"},
        {"background": True, "notify_on_complete": True},
        {"background": True, "watch_patterns": ["ready"]},
    ],
)
def test_a_lawful_call_is_unchanged(hooked, args):
    assert "Warning" not in hooked.call("terminal", command="make", **args)
    assert hooked.ran == {"command": "make", **args}


def test_flags_written_as_text_are_read(hooked):
    hooked.call("terminal", command="make", background="true", notify_on_complete="false")
    assert hooked.ran["notify_on_complete"] is True


def test_the_rule_can_be_switched_off(tmp_path):
    hooked = Hooked(tmp_path / "hermes", {"gates.notify_on_complete": False})
    hooked.call("terminal", command="make", background=True)
    assert "notify_on_complete" not in hooked.ran
