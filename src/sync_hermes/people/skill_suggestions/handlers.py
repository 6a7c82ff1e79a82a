"""The handler that suggests an update to a skill, through the same path as any agent's change."""

from sqlalchemy import select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.api import skills as api
from sync_hermes.api.profiles import StoredProfile
from sync_hermes.core.errors import Conflict
from sync_hermes.core.ids import sha256_of_json
from sync_hermes.people.profiles import store as profiles
from sync_hermes.people.profiles.tables import feedback
from sync_hermes.people.skill_suggestions.lessons import Thumb, lessons_from, with_lessons
from sync_hermes.standalone.shared.skills.files import MAIN, manifest_of, text_of
from sync_hermes.work.skills import changes, diffs, proposals, store

LATEST_THUMBS = 30


def handlers() -> list[Handler]:
    return [handles(api.SUGGEST_UPDATE, suggest)]


def suggest(call: Call, query: api.SuggestionQuery) -> api.Suggestion:
    lessons = lessons_from(_thumbs(call), _profile(call))
    store.lock_person(call)
    skill = store.tracked(call, query.name)
    now = store.files_of(call, store.manifest_at(call, skill, skill.version))
    if MAIN not in now or (text := text_of(now[MAIN].content)) is None:
        raise Conflict(f"{skill.name} has no {MAIN} in UTF-8, so there is nothing to update.")
    new = now | {MAIN: now[MAIN]._replace(content=with_lessons(text, lessons).encode())}

    def unmade(summary: str, diff: str = "") -> api.Suggestion:
        status = "dry_run" if diff else "none"
        return api.Suggestion(status=status, summary=summary, lessons=lessons, diff=diff)

    if new == now and lessons:
        return unmade(f"{skill.name} has learned all this already.")
    if new == now:
        return unmade("Neither their feedback nor their profile calls for a change yet.")
    if proposals.was_rejected(call, skill, sha256_of_json(manifest_of(new))):
        return unmade("The person has rejected this very suggestion, so it is not made again.")
    if query.dry_run:
        return unmade("This is what would be suggested.", diffs.diff(now, new))
    evidence = " ".join(lesson.evidence for lesson in lessons) or "The evidence no longer holds."
    changed = changes.write(
        call,
        skill,
        new,
        f"Suggested from feedback and the profile. {evidence}",
        skill.version,
        only_propose=skill.locked or not skill.learns,
    )
    return api.Suggestion(**dict(changed), lessons=lessons)


def _thumbs(call: Call) -> list[Thumb]:
    own = select(*feedback.c["useful", "comment"]).filter_by(person_id=call.person.id)
    latest = own.order_by(feedback.c.given_at.desc()).limit(LATEST_THUMBS)
    return [Thumb(*row) for row in call.db.execute(latest)]


def _profile(call: Call) -> StoredProfile | None:
    written = profiles.load(call.db, [call.person.id]).get(call.person.id)
    return StoredProfile.model_validate_json(written.body) if written else None
