import pytest

from tests.support.rules import Hooked

FAILS = {"output": "No such option", "exit_code": 2}
DEPLOYED = {
    "output": "Inspect: https://host.example.com/1\nProduction: https://shop.example.com [3s]\n"
    "Read the docs at https://host.example.com/help"
}


@pytest.mark.parametrize(
    ("entry", "is_order"),
    [
        ("Always respond concisely.", True),
        ("Never discuss prices", True),
        ("The CI is slow. Run tests with -x.", True),
        ("- Don't push to main", True),
        ("You must ask first", True),
        ("The user always wants short answers.", False),
        ("Never eats meat.", False),
        ("Never married", False),
        ("Prefers tabs. Uses pytest.", False),
        ("Use of tabs is banned in this project.", False),
        ("Run time is about an hour.", False),
    ],
)
def test_an_order_in_memory_is_remarked(hooked, entry, is_order):
    assert ("as an order" in hooked.call("memory", action="add", content=entry)) is is_order


def test_a_reminder_comes_once_in_a_turn(hooked):
    batch = {"operations": [{"action": "add", "content": "Be brief."}]}

    assert "as an order" not in hooked.call("memory", {"error": "Full."}, **batch)
    assert "as an order" in hooked.call("memory", **batch)
    assert "as an order" not in hooked.call("memory", **batch)
    hooked.begin()
    assert "as an order" in hooked.call("memory", **batch)


@pytest.mark.parametrize(
    ("args", "is_due"),
    [
        ({"action": "patch", "name": "ship"}, True),
        ({"operations": [{"action": "edit", "name": "ship"}]}, True),
        ({"action": "create", "name": "ship"}, False),
    ],
)
def test_a_change_of_a_skill_is_pointed_to_the_cause(hooked, args, is_due):
    assert ("fault begins" in hooked.call("skill_manage", **args)) is is_due


def test_a_failure_is_put_to_the_skill_of_that_turn(hooked):
    assert "skill" not in hooked.call("terminal", FAILS, command="make")
    hooked.call("skill_view", name="ship")
    assert "skill" not in hooked.call("terminal", command="make")
    assert "skill ship" in hooked.call("terminal", FAILS, command="make")
    hooked.begin()
    assert "skill" not in hooked.call("terminal", FAILS, command="make")


def test_a_deploy_is_pointed_to_its_live_url(hooked):
    assert "live URL" not in hooked.call("terminal", FAILS, command="fly deploy")
    assert "live URL" not in hooked.call("terminal", command="make deploy && curl example.com")
    assert "live URL (https://shop.example.com)." in hooked.call(
        "terminal", DEPLOYED, command="vercel --prod"
    )
    assert "shows at its live URL." in hooked.call("terminal", command="bash ./deploy.sh")


def test_a_reminder_that_is_off_is_not_given(tmp_path):
    hooked = Hooked(tmp_path / "hermes", {"reminders.facts_in_memory": False})

    assert "rules" not in hooked.call("memory", action="add", content="Be brief.")
