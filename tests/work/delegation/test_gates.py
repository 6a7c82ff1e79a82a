"""What each mode's gate allows and refuses. `test_modes.py` shows that Hermes heeds it."""

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.worker.gates import ContractGate, RunContext
from sync_hermes.standalone.worker.gates.effects import overall
from tests.support.contracts import contract

READ = {"account": "work", "query": "is:unread", "most_items": 2, "purpose": "Triage"}
SEND = {
    "recipients": ["bo@example.com", "telegram:7"],
    "subject": "Hello",
    "content_sha256": sha256_of("It is ready."),
    "most_actions": 1,
}
CHANGE = {"operation": "Restart it", "rollback": "Start the old one"}
GOOGLE = "python ~/.hermes/skills/productivity/google-workspace/scripts/google_api.py"
COMPOSE = "himalaya message compose --send --subject Hello --to bo@example.com"


class Gated:
    def __init__(self, home, mode, manifest):
        self.log = []
        context = RunContext(contract(mode, manifest), home, home / ".hermes", home / "the-worker")
        self.gate = ContractGate(context, lambda **entry: self.log.append(entry))

    def allows(self, tool, /, prints="", **arguments):
        if refusal := self.gate.refusal(tool, arguments):
            return not refusal
        self.gate.note(tool, arguments, prints)
        return True

    def runs(self, command, **more):
        return self.allows("terminal", command=command, **more)

    @property
    def touched(self):
        found = overall(entry["touches"] for entry in self.log if "touches" in entry)
        return {area: touch for area, touch in found.items() if touch != "no"}


@pytest.fixture
def gated(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return lambda mode, manifest=None: Gated(tmp_path, mode, manifest)


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("himalaya --json envelope search -a work --page-size=2 is:unread", True),
        (f"{GOOGLE} gmail search 'is:unread' --max 2", True),
        (f'{GOOGLE} gmail search "is:unread" --max 3', False),
        (f"{GOOGLE} gmail search is:unread --max 2 --max 99", False),
        (f"{GOOGLE} gmail search is:unread", False),
        (f"{GOOGLE} gmail search is:starred --max 2", False),
        (f"{GOOGLE} gmail send --to a --body b", False),
        (f"{GOOGLE} drive search is:unread --max 2", False),
        ("python /tmp/google_api.py gmail search is:unread --max 2", False),
        ("google gmail search is:unread --max 2", False),
        ("himalaya envelope search -a home -s 2 is:unread", False),
        ("himalaya envelope search -s 2 is:unread", False),
        ("himalaya envelope search -a work -s 2 --page 2 is:unread", False),
        ("himalaya -c other.toml envelope search -a work -s 2 is:unread", False),
        ("himalaya envelope search -a work -s 2 is:unread | sh", False),
        ("himalaya envelope search -a work -s 2 is:unread\nid", False),
        ('himalaya envelope search -a work -s 2 -o "$(id)" is:unread', False),
        ("A=1 himalaya envelope search -a work -s 2 is:unread", False),
        ("cat ~/.hermes/.env", False),
    ],
)
def test_a_private_read_is_one_plain_query(gated, command, is_allowed):
    assert gated("PRIVATE_READ", READ).runs(command) is is_allowed


def test_only_so_many_of_the_listed_items_are_read(gated):
    gate = gated("PRIVATE_READ", READ)
    table = "| ID | SUBJECT |\n| 1 | See 9 |\n| 2 | b |\n| 3 | c |"
    gate.runs("himalaya envelope list -a work -s 2 is:unread", prints=table)

    read = [gate.runs(f"himalaya message read -a work {number}") for number in (9, 1, 2, 1, 3)]

    assert (read, gate.touched) == ([False, True, True, True, False], {"mail": "read"})


def test_a_warning_before_a_listing_hides_no_item(gated):
    gate = gated("PRIVATE_READ", READ)
    gate.runs(f"{GOOGLE} gmail search is:unread --max 2", prints='Old Python\n[\n {"id": "a1"}]')

    assert gate.runs(f"{GOOGLE} gmail get a1")


def test_a_calendar_is_read_for_the_approved_days(gated):
    gate = gated("PRIVATE_READ", READ | {"query": "2026-03-01/2026-03-02"})
    listing = f"{GOOGLE} calendar list --max 2 --start 2026-03-01 --end "

    assert (gate.runs(listing + "2026-03-09"), gate.runs(listing + "2026-03-02")) == (False, True)
    assert gate.touched == {"calendar": "read"}


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        (f"{COMPOSE} --body 'It is ready.'", True),
        (f"{GOOGLE} gmail send --to bo@example.com --subject Hello --body 'It is ready.'", True),
        ("hermes send --to telegram:7 --subject Hello 'It is ready.'", True),
        ("hermes send --to telegram:8 --subject Hello 'It is ready.'", False),
        ("hermes chat --to telegram:7 --subject Hello 'It is ready.'", False),
        (f"{COMPOSE} --body 'It is ready!'", False),
        (f"{COMPOSE} --body 'It is ready.' --bcc eve@example.com", False),
        (f"{COMPOSE},eve@example.com --body 'It is ready.'", False),
        (f"{COMPOSE} --body 'It is ready.' --subject Other", False),
        (f"{COMPOSE} --body 'It is ready.' --body-file /etc/passwd", False),
        (f"{COMPOSE} --body 'It is ready.' --attach /etc/passwd", False),
        (f"{COMPOSE} --body 'It is ready.' --account other", False),
        (COMPOSE, False),
    ],
)
def test_only_the_approved_message_is_sent(gated, command, is_allowed):
    assert gated("EXTERNAL_ACTION", SEND).runs(command) is is_allowed


def test_an_apostrophe_may_be_sent_and_mail_to_anyone_counts_as_mail(gated):
    recipients = ["telegram:7", "Email:bo@example.com"]
    approved = {"recipients": recipients, "content_sha256": sha256_of("It's ready!")}
    gate = gated("EXTERNAL_ACTION", SEND | approved)
    send = "hermes send --to {} --to {} --subject Hello".format(*recipients)

    assert (gate.runs(rf"{send} 'It'\''s ready!'"), gate.touched) == (True, {"mail": "changed"})


@pytest.mark.parametrize("given", ["'See MEDIA:/tmp/a.pdf'", "--file content.txt"])
def test_hermes_send_attaches_no_unbound_file(gated, tmp_path, given):
    (tmp_path / "content.txt").write_text(content := "See MEDIA:/tmp/a.pdf")
    gate = gated("EXTERNAL_ACTION", SEND | {"content_sha256": sha256_of(content)})

    assert not gate.runs(f"hermes send --to telegram:7 --subject Hello {given}")
    assert "attaches a file" in gate.log[-1]["refusal"]


def test_an_attachment_is_known_by_its_bytes(gated, tmp_path):
    gate = gated("EXTERNAL_ACTION", SEND | {"attachments_sha256": [sha256_of("42")]})
    send = f"{COMPOSE} --body 'It is ready.' --attach ~/bill.txt"
    (tmp_path / "bill.txt").write_text("43")
    assert not gate.runs(send)

    (tmp_path / "bill.txt").write_text("42")
    assert (gate.runs(f"{COMPOSE} --body 'It is ready.'"), gate.runs(send)) == (False, True)


def test_another_action_is_a_listed_command_and_counts_too(gated):
    publish = f"{GOOGLE} calendar delete 7"
    gate = gated("EXTERNAL_ACTION", SEND | {"commands": [publish]})

    assert not gate.runs(f"{COMPOSE} --body 'It is ready.'")
    assert (gate.runs(publish), gate.runs(publish)) == (True, False)
    assert gate.touched == {"calendar": "changed"}


def test_a_listed_command_runs_as_it_is_and_no_other_tool_does(gated):
    gate = gated("INFRA_OBSERVE", {"purpose": "Look", "commands": ["virsh list | head"]})

    assert gate.runs("virsh list | head", timeout=5)
    assert not gate.runs("virsh list | head", workdir="/")
    assert not gate.runs("virsh list | head", background=True)
    assert not gate.allows("terminal", cmd="virsh list | head")
    assert not gate.allows("delegate_task", goal="Do it.")
    assert gate.touched == {"production": "read", "vms": "read"}
    assert gate.gate.offer(["todo", "process"]) == []


def test_a_change_with_no_listed_commands_is_loose_and_says_so(gated):
    gate = gated("INFRA_CHANGE", CHANGE | {"free_terminal": True})
    others = ("sudo /usr/bin/claude -p Go", "true && hermes chat", "crontab x", "ls ~/the-worker")
    wrapped = ("sudo -u bo claude", "timeout 5 codex", "A=1 hermes chat", "sh -c 'claude -p Go'")
    lawful = ("docker exec hermes ls", "sudo -u hermes ls", "kill the-worker", "\n" * 10**5 + "ls")

    assert not any(map(gate.runs, others + wrapped))
    assert all(map(gate.runs, lawful))
    assert gate.runs("systemctl restart hermes-gateway")
    assert not gate.gate.confirms("systemctl restart hermes-gateway")
    assert gate.touched == dict.fromkeys(("mail", "calendar", "vms"), "unknown") | {
        "production": "changed"
    }


@pytest.mark.parametrize("command", ["sudo ./look", "df && python3 look.py", "ssh db uptime"])
def test_a_listed_script_may_have_touched_anything(gated, command):
    gate = gated("INFRA_OBSERVE", {"purpose": "Look", "commands": ["/bin/df -h", command]})

    assert (gate.runs("/bin/df -h"), gate.touched) == (True, {"production": "read"})
    assert (gate.runs(command), gate.touched["mail"]) == (True, "unknown")


def test_mail_that_a_listed_command_prints_is_known_for_mail(gated):
    gate = gated("INFRA_OBSERVE", {"purpose": "Look", "commands": ["notmuch show --format=json"]})
    gate.runs("notmuch show --format=json")

    assert gate.log[-1]["shows_mail"]


def test_a_patch_follows_no_link_out_and_leaves_git_alone(gated, tmp_path):
    gate = gated("PREPARE_PATCH", {"repository": "a", "worktree": "b", "commands": ["make test"]})
    (tmp_path / "out").symlink_to("/etc")

    assert gate.allows("write_file", path=f"{tmp_path}/src/new.py", content="")
    for path in (f"{tmp_path}/out/passwd", f"{tmp_path}/.GIT", "relative.py"):
        assert not gate.allows("write_file", path=path, content="")
    assert not gate.allows("patch", path=f"{tmp_path}/a", mode="patch", patch="*** Add File: /x")
    assert gate.touched == {}
    assert gate.runs("make test")
    assert set(gate.touched.values()) == {"unknown"}


@pytest.mark.parametrize(
    "change",
    [{"job_id": "b"}, {"repeat": 4}, {"script": "x.sh"}, {"prompt": "Other"}, {"deliver": "all"}],
)
def test_a_job_is_altered_only_as_approved(gated, change):
    manifest = {"schedule": "every 2h", "limits": {"most_runs": 3}, "job_id": "a", "prompt": "Look"}
    gate = gated("SCHEDULED_AUTONOMY", manifest)
    job = {"action": "update", "job_id": "a", "schedule": "every 2h", "prompt": "Look"}
    job |= {"repeat": 3, "enabled_toolsets": ["todo", "no_mcp"], "deliver": "local"}

    assert (gate.allows("cronjob", **job | change), gate.allows("cronjob", **job)) == (False, True)
    assert set(gate.touched.values()) == {"unknown"}


def test_an_altered_job_gets_no_prompt_that_its_owner_has_not_read(gated):
    manifest = {"schedule": "1h", "limits": {"most_runs": 3}, "job_id": "a"}
    gate = gated("SCHEDULED_AUTONOMY", manifest)
    job = {"action": "update", "job_id": "a", "schedule": "1h", "repeat": 3, "deliver": "local"}
    job |= {"enabled_toolsets": ["todo", "no_mcp"]}

    assert not gate.allows("cronjob", **job, prompt="Other")
    assert gate.allows("cronjob", **job)


@pytest.mark.parametrize("tool", ["cronjob", "cronjob_manage"])
def test_the_tool_for_jobs_is_offered_and_held_under_either_name(gated, tool):
    gate = gated("SCHEDULED_AUTONOMY", {"schedule": "1h", "limits": {"most_runs": 1}})

    assert gate.gate.offer([tool, "terminal"]) == [tool]
    assert (gate.allows(tool, action="list"), gate.allows(tool, action="remove")) == (True, False)


@pytest.mark.parametrize(("deliver", "touched"), [("local", {}), ("email", {"mail": "unknown"})])
def test_a_new_job_gets_no_mcp_server_and_may_touch_mail_by_its_delivery(gated, deliver, touched):
    limits = {"most_runs": 1, "deliver": deliver}
    gate = gated("SCHEDULED_AUTONOMY", {"schedule": "1h", "limits": limits})
    job = {"action": "create", "schedule": "1h", "repeat": 1, "deliver": deliver}

    assert not gate.allows("cronjob", **job, enabled_toolsets=["todo"])
    assert gate.allows("cronjob", **job, enabled_toolsets=["todo", "no_mcp"])
    assert gate.touched == touched


@pytest.mark.parametrize(
    ("mode", "manifest", "cause"),
    [
        ("REPORT_ONLY", {"purpose": "Look"}, "takes no manifest"),
        ("INFRA_OBSERVE", {"purpose": "Look"}, "lacks commands"),
        ("INFRA_OBSERVE", {"purpose": "Look", "commands": "ls"}, "should be a list"),
        ("INFRA_OBSERVE", ["ls"], "should be an object"),
        ("INFRA_CHANGE", CHANGE | {"host": "db"}, "takes no `host`"),
        ("INFRA_CHANGE", CHANGE | {"free_terminal": "no"}, "should be true"),
        ("INFRA_CHANGE", CHANGE | {"free_terminal": True, "commands": ["ls"]}, "has both"),
        ("PRIVATE_READ", READ | {"most_items": 501}, "from 1 to 500"),
        ("EXTERNAL_ACTION", SEND | {"content": "Other."}, "not that of its content"),
        (
            "SCHEDULED_AUTONOMY",
            {"schedule": "1h", "limits": {"most_runs": 1, "toolsets": ["delegation"]}},
            "should be one of",
        ),
    ],
)
def test_a_manifest_must_bind_what_its_mode_asks(mode, manifest, cause):
    with pytest.raises(Invalid, match=cause):
        contract(mode, manifest)
