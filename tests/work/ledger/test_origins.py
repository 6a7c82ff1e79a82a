import pytest

from sync_hermes.api.ledger import origins, tasks
from sync_hermes.core.errors import Invalid
from tests.support.work import create


def origin_of(client):
    persona = {"name": "work", "soul_ref": "profiles/office/SOUL.md", "memory_scope": "user"}
    instance = client.call(origins.REGISTER_INSTANCE, name="laptop", persona=persona)
    binding = client.call(
        origins.BIND_PLATFORM, id=instance.id, platform="Slack", channel_ref="C01"
    )
    return {
        "type": "hermes_interaction",
        "tenant_id": instance.tenant,
        "user_id": instance.person,
        "hermes_instance_id": instance.id,
        "persona_id": instance.persona.id,
        "platform_binding_id": binding.id,
        "conversation_ref": "20260101_abc",
    }


def test_a_task_keeps_its_origin_and_states_the_memory_boundary(asker):
    origin = origin_of(asker)
    issue = {"type": "external_issue", "url": "https://example.com/issues/7"}

    task = create(asker, origin=origin)

    assert task.origin.model_dump() == origin == origin_of(asker)
    assert (task.memory_boundary.personality, task.memory_boundary.user_memory) == ("hermes",) * 2
    assert create(asker, origin=issue).origin.model_dump() == issue
    [instance] = asker.call(origins.LIST_INSTANCES).instances
    assert [(b.platform, b.channel_ref) for b in instance.bindings] == [("slack", "C01")]


def test_each_part_of_an_origin_must_be_the_callers_own(site, asker, worker):
    own = origin_of(asker)
    refused = set()

    for foreign in (origin_of(site.beside(tenant="other").agent("stranger")), origin_of(worker)):
        for field in (field for field in own if own[field] != foreign[field]):
            with pytest.raises(Invalid, match=f"origin.{field} is not of your own"):
                create(asker, origin=own | {field: foreign[field]})
            refused.add(field)

    assert refused == own.keys() - {"type", "conversation_ref"}


@pytest.mark.parametrize(
    "smuggled",
    [{"messages": ["Hello"]}, {"memory": "Likes tea."}, {"conversation_ref": "User: hello there"}],
)
def test_there_is_no_field_for_conversation_or_memory(sqlite_site, smuggled):
    asker = sqlite_site.agent("asker")

    for arguments in (smuggled, {"origin": origin_of(asker) | smuggled}):
        with pytest.raises(Invalid):
            create(asker, **arguments)


def test_an_operational_summary_is_short_and_sanitized(site, asker):
    task, key = create(asker), site.key("asker")
    text = (
        f"Deployed with {key}\nas ops@example.com,\x1b[31m password=hunter2 at https://me:pw@db/x"
    )

    summary = asker.call(tasks.SUMMARIZE_TASK, id=task.id, summary=text).summary

    assert (
        summary == "Deployed with (redacted) as (redacted), (redacted) at https://(redacted)@db/x"
    )
    assert "hunter2" not in site.dump()
    with pytest.raises(Invalid, match="500"):
        asker.call(tasks.SUMMARIZE_TASK, id=task.id, summary="word " * 200)
