import json

import pytest

from tests.standalone.rules_plugin.test_checklist import items, write
from tests.support.rules import Hooked

pytestmark = pytest.mark.slow

API = "https://api.example.com"
POST = f"curl -s {API}/items -d name=x"


def run(hooked, command, output="", code=0, **more):
    """Returns the note that the rules added to the result, if any."""
    result = hooked.call("terminal", {"output": output, "exit_code": code}, command=command, **more)
    return json.loads(result).get("rules", "")


def is_verified(hooked):
    return hooked.answer("Done.") == "Done."


@pytest.mark.parametrize(
    ("command", "output", "handle", "read"),
    [
        (POST, '{"id": 7}', "id 7", f"curl -f {API}/items/7"),
        (
            f"curl -isXPUT {API}/a",
            "HTTP/2 201\nlocation: /b/1",
            f"HTTP 201, {API}/b/1",
            f"http {API}/b/1",
        ),
        ("curl -w '%{http_code}' -X PATCH $BASE/a/1", "204", "HTTP 204", 'curl "$BASE/a"'),
        (f"wget --post-data=a=1 {API}/a", "", "no handle came back", f"wget -qO- {API}/a"),
        ("http localhost:8000/a name=x", "", "POST", "curl 127.0.0.1:8000/a"),
        (
            "cd x && git -C y push -u origin",
            " 1111111..abc1234  main -> main",
            "abc1234 on main",
            "git ls-remote",
        ),
        ("bash -c 'git push'", "", "git push", "gh pr view"),
        ("scp -i key a.txt me@box:/srv/a", "", "box:/srv/a", "ssh me@box ls /srv"),
        ("rsync -az dist/ box:www", "", "box:www", "rsync -azn dist/ box:www"),
        ("gh pr create --fill", "https://example.com/o/r/pull/5", "pull/5", "gh pr view 5"),
        ("gh api repos/o/r/labels -f name=x", '{"id": 3}', "id 3", "gh api repos/o/r/labels"),
        ("CI=1 npm publish", "+ x@1.0.0", "npm publish", "npm view x"),
        ("python -m twine upload dist/*", "", "twine upload", "pip index versions x"),
        ("kubectl -n web apply -f a.yaml", "", "kubectl apply", "kubectl get pods -n web"),
        ("terraform apply -auto-approve", "", "terraform apply", "terraform output"),
        ("aws s3 cp a.txt s3://b/a.txt", "", "aws s3 cp", "aws s3 ls s3://b"),
        (
            "npx vercel --prod",
            "Production: https://a.example.com",
            "https://a.example.com",
            "curl -I a.example.com/x",
        ),
    ],
)
def test_a_write_is_unverified_until_a_read_concerns_it(hooked, command, output, handle, read):
    assert handle in run(hooked, command, output)
    run(hooked, f"curl {API}/other; curl {API}; git status; cat a.txt")
    run(hooked, read, "refused", code=2)
    assert hooked.blocks("todo", todos=items(a="completed"))

    run(hooked, read)

    assert not hooked.blocks("todo", todos=items(a="completed"))
    assert is_verified(hooked)


@pytest.mark.parametrize(
    "command",
    [
        f"curl -fsSL -D - {API}/a -o a.json",
        f"curl -G -d q=x {API}/a",
        f"curl -X GET -d '{{}}' {API}/a",
        f"curl {API}/logs/_search -d '{{}}'",
        f"curl {API}/graphql -d '{{viewer}}'",
        f"wget -d -T 5 {API}/a",
        f"http {API}/a q==x Accept:text/plain",
        "git commit -m 'Explain; git push is next'",
        "cat > ship.sh <<'EOF'\ngit push\nEOF",
        "echo git push  # && npm publish",
        "git stash push",
        "git push --dry-run",
        "git push -n",
        "rsync -a src/ backup/",
        "scp box:/srv/a .",
        "aws s3 cp s3://b/a.txt .",
        "kubectl apply --dry-run=client -f a.yaml",
        "gh pr list --search create",
        "gh api -X GET search/issues -f q=x",
        "vercel ls",
        "make deploy-check",
        "cat deploy.sh",
        "git push && git ls-remote origin",
    ],
)
def test_everyday_commands_leave_nothing_to_verify(hooked, command):
    assert not run(hooked, command)
    assert is_verified(hooked)


@pytest.mark.parametrize("piece", ["'", "<<A\n", "a."])
def test_a_huge_command_does_not_stall_the_hook(hooked, piece):
    text = piece * (1_000_000 // len(piece))

    assert "git push" in run(hooked, f"git push; curl {text}", text)


def test_a_write_that_was_refused_is_a_failed_step(hooked):
    write(hooked, items(a="in_progress"))

    assert not run(hooked, f"{POST} -i", "HTTP/1.1 500 Internal Server Error")
    assert "last step failed" in hooked.call("todo", todos=items(a="completed"))


@pytest.mark.parametrize(("method", "verifies"), [("DELETE", True), ("PUT", False)])
@pytest.mark.parametrize(("output", "code"), [("returned error: 404", 22), ("404 Not Found", 0)])
def test_not_found_confirms_only_a_deletion(hooked, method, verifies, output, code):
    run(hooked, f"curl -X {method} {API}/items/7")
    run(hooked, f"curl {API}/items/7", output, code)

    assert is_verified(hooked) is verifies


def test_a_web_tool_reads_back_too(hooked):
    run(hooked, POST)
    hooked.call("web_extract", {"results": [{"error": "gone"}]}, urls=[f"{API}/items"])
    assert hooked.blocks("todo", todos=items(a="completed"))
    hooked.call("web_extract", {"results": [{"content": "x"}]}, urls=[f"{API}/items"])
    assert is_verified(hooked)


def test_an_mcp_write_is_read_back_from_its_server(hooked):
    made = {"result": json.dumps({"id": "ENG-7"})}
    assert "id ENG-7" in hooked.call("mcp__tracker__createIssue", made, title="Slow")
    hooked.call("mcp__tracker__get_post", {"result": "ENG-70"}, id="ENG-70")
    hooked.call("mcp__wiki__get_page", made)
    assert hooked.blocks("todo", todos=items(a="completed"))

    hooked.call("mcp__tracker__list_issues", made)
    hooked.call("mcp__sync__sync_create_task", made, title="Slow")

    assert is_verified(hooked)


def test_a_messages_receipt_is_its_proof(hooked):
    assert "id 42" in hooked.call("send_message", {"success": True, "message_id": "42"})
    assert is_verified(hooked)
    hooked.call("send_message", target="email")
    assert "send_message (no handle came back)" in hooked.answer("Sent.")


def test_what_cannot_be_read_back_is_owned_up_to_once_and_without_its_key(hooked):
    write(hooked, items(a="in_progress", b="pending"))
    run(hooked, f"curl -d x https://me:hunter2@hooks.example.com/in/{'k' * 24}?key=hunter2")
    owned = {"id": "a", "content": "Do a. Unverified: a webhook", "status": "completed"}

    assert write(hooked, [owned, *items(b="in_progress")])
    assert write(hooked, [owned, *items(b="completed")])
    assert hooked.answer("Done.") == (
        "Done.\n\nNot verified by reading back: POST hooks.example.com/in/… (no handle came back)."
    )
    hooked.begin("Thanks.")
    assert is_verified(hooked)


@pytest.mark.parametrize("has_item", [True, False])
def test_a_write_outlasts_its_turn_only_with_its_item(hooked, has_item):
    write(hooked, items(a="in_progress") if has_item else [])
    run(hooked, POST)
    hooked.answer("Sent.")
    hooked.begin("Go on.")

    assert hooked.blocks("todo", todos=items(a="completed")) is has_item


def test_an_edit_is_read_or_run_before_the_end(hooked):
    def is_held(attempt=0):
        return bool(hooked.enforcer.before_stopping(session_id="s", attempt=attempt))

    hooked.call("write_file", path="a.txt", content="a")
    assert is_held()
    assert not is_held(attempt=1)
    hooked.call("read_file", path="a.txt")
    hooked.call("patch", {"error": "No match."}, path="a.txt")
    assert not is_held()


def test_rules_that_are_off_ask_for_nothing(tmp_path):
    off = {"coordination.verification_required": False, "directives.read_back": False}
    hooked = Hooked(tmp_path / "hermes", off)

    assert not run(hooked, POST)
    hooked.call("write_file", path="a.txt", content="a")
    assert not hooked.enforcer.before_stopping(session_id="s")
    assert is_verified(hooked)
