import pytest
from ruamel.yaml import YAML

from sync_hermes.hosts.rules import applying, checking
from sync_hermes.hosts.rules.model_check import model_fault
from sync_hermes.standalone.rules_plugin.places import Places
from tests.support.rules import Hooked, put_in_force

OURS = {"provider": "openrouter", "model": "some/spare", "added_by": "sync-rules"}
NAMED = {"gates.fallback.model": "some/spare"}
THEIRS = {"provider": "anthropic", "model": "theirs"}


def applied(home, changes=NAMED):
    places = put_in_force(home, changes)
    assert applying.apply(places).diff == ""
    return YAML(typ="safe").load(places.config)


def test_our_fallback_comes_last_and_follows_the_rule(tmp_path):
    YAML().dump({"fallback_providers": [THEIRS]}, Places(tmp_path).config)
    assert applied(tmp_path)["fallback_providers"] == [THEIRS, OURS]
    changed = applied(tmp_path, {"gates.fallback.model": "a/b"})
    assert changed["fallback_providers"] == [THEIRS, OURS | {"model": "a/b"}]
    assert applied(tmp_path, NAMED | {"gates.valid_model": False})["fallback_providers"] == [THEIRS]


def valid_model_in(home):
    return next(one for one in checking.check(Places(home)) if one.name == "gates.valid_model")


def test_the_starter_uses_the_homes_own_fallback_or_says_that_there_is_none(tmp_path):
    assert "fallback_providers" not in applied(tmp_path, None)
    _, status, detail = valid_model_in(tmp_path)
    assert (status, "no fallback" in detail) == ("off", True)

    YAML().dump({"fallback_providers": [THEIRS]}, Places(tmp_path).config)

    assert applied(tmp_path, None)["fallback_providers"] == [THEIRS]
    assert valid_model_in(tmp_path).status == "enforced by Hermes"


def test_the_model_of_an_earlier_starter_is_taken_out(tmp_path):
    places = put_in_force(tmp_path, {"gates.fallback.model": "owl-alpha"})
    YAML().dump({"fallback_providers": [OURS | {"model": "openrouter/owl-alpha"}]}, places.config)
    assert valid_model_in(tmp_path).status == "drifted"

    applying.apply(places)

    assert "owl-alpha" not in places.config.read_text()
    assert "no fallback" in valid_model_in(tmp_path).detail


def test_a_fallback_under_the_older_name_stays_ahead(tmp_path):
    YAML().dump({"fallback_model": THEIRS, "fallback_providers": [OURS]}, Places(tmp_path).config)
    settings = applied(tmp_path)
    assert (settings["fallback_providers"], settings["fallback_model"]) == ([], [THEIRS, OURS])


def test_a_fallback_that_the_user_has_already_is_not_repeated(tmp_path):
    chain = [{"provider": "OpenRouter", "model": "some/spare"}, THEIRS]
    YAML().dump({"fallback_providers": chain}, Places(tmp_path).config)
    assert applied(tmp_path)["fallback_providers"] == chain


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        ("anthropic/claude", None),
        ({"provider": "auto", "model": "m"}, None),
        ({"provider": "of-a-newer-release", "default": "m"}, None),
        ({"provider": "copilot-acp", "default": "m"}, None),
        ({"provider": "custom:My Box"}, None),
        ({"provider": "openrouter2", "default": "m"}, None),
        (None, "no model"),
        ({"provider": "openrouter", "default": " "}, "no model"),
        ({"provider": "opnrouter", "default": "m"}, "`openrouter` may be meant"),
        ({"provider": "custom:gone", "default": "m"}, "does not define"),
        (["m"], "neither"),
    ],
)
def test_only_a_plain_fault_is_called_one(model, fault):
    own = {"custom_providers": [{"name": "My Box", "model": "m"}], "providers": {"openrouter2": {}}}
    found = model_fault({"model": model, **own})
    assert fault in found if fault else found is None


def test_only_a_fallbacks_answer_gets_a_note(hooked):
    def answer(text, *models):
        hooked.begin()
        for model in models:
            hooked.enforcer.call_model(request={}, next_call=str, session_id="s", model=model)
        return hooked.answer(text)

    assert answer("Yes.", "main", "main") == "Yes."
    assert "fallback model theirs" in answer("Yes.", "main", "theirs")
    assert answer("[SILENT]", "main", "theirs") == "[SILENT]"


def test_only_cron_needs_the_env(hooked):
    assert not hooked.refusal()
    assert not hooked.blocks("cronjob", action="list")
    assert hooked.blocks("cronjob", action="Create")
    hooked.begin(platform="cron")
    assert str(hooked.places.env) in hooked.refusal()
    hooked.places.env.touch()
    assert not hooked.refusal()


def test_the_rule_on_cron_can_be_switched_off(tmp_path):
    hooked = Hooked(tmp_path / "hermes", {"gates.cron_needs_env": False})
    assert not hooked.blocks("cronjob", action="create")
    hooked.begin(platform="cron")
    assert not hooked.refusal()
