"""Runtime manifests, which are immutable and named by their hash."""

import json

from pydantic_core import to_json
from sqlalchemy import select, update

from sync_hermes.access.call import Call
from sync_hermes.api.fleet import rollouts as api
from sync_hermes.core.errors import Conflict, Invalid, NotFound, TooLarge
from sync_hermes.core.ids import sha256_of_json
from sync_hermes.core.sql import insert_missing, page_of
from sync_hermes.core.text import fold
from sync_hermes.work.fleet.pins import pins_of
from sync_hermes.work.fleet.tables import manifests
from sync_hermes.work.rules.rules_file import parse_rules

_MOST_BYTES = 64 << 20
# Each YAML value needs one of these characters and a kilobyte to parse, so counting bounds memory.
_YAML_MARKS, _MOST_MARKS = "-?:,[{", 50_000
_SHOWN = select(*manifests.c[tuple(api.RuntimeManifest.model_fields)])


def create_manifest(call: Call, new: api.NewManifest) -> api.RuntimeManifest:
    if len(set(map(fold, new.skills))) < len(new.skills):
        raise Invalid("Two of its skills differ only by letter case.")
    if new.rules:
        if sum(map(new.rules.count, _YAML_MARKS)) > _MOST_MARKS:
            raise TooLarge(f"rules.yaml may hold {_MOST_MARKS:,} of the marks `{_YAML_MARKS}`.")
        parse_rules(new.rules, "The manifest's rules.yaml")
    pins = pins_of(new, new.hermes_version, new.model).model_dump()
    # In ASCII, since one wide character would make the whole text take four times the memory.
    skills = to_json(new.skills, ensure_ascii=True)
    if len(skills) > _MOST_BYTES:
        raise TooLarge(f"A manifest's skills may take {_MOST_BYTES >> 20} MB, as JSON in ASCII.")
    sha256 = sha256_of_json(pins)
    row = {
        "team_id": call.team.id,
        "sha256": sha256,
        "pins": pins,
        "skills": skills.decode(),
        "rules": new.rules,
        "created_at": call.at,
    }
    insert_missing(call.db, manifests, [row])
    return find(call, sha256)


def list_manifests(call: Call, query: api.ManifestQuery) -> api.RuntimeManifests:
    listed = _SHOWN.filter_by(team_id=call.team.id).order_by(manifests.c.created_at.desc())
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    return api.RuntimeManifests(manifests=[api.RuntimeManifest(**row) for row in rows], total=total)


def get_manifest(call: Call, named: api.ManifestName) -> api.ManifestInFull:
    found = find(call, named.sha256)
    content = select(*manifests.c["skills", "rules"])
    skills, rules = call.db.execute(
        content.filter_by(team_id=call.team.id, sha256=found.sha256)
    ).one()
    return api.ManifestInFull(**dict(found), skills=json.loads(skills), rules=rules)


def evaluate_manifest(call: Call, result: api.ManifestEvaluation) -> api.RuntimeManifest:
    that = update(manifests).filter_by(
        team_id=call.team.id, sha256=find(call, result.sha256).sha256
    )
    call.db.execute(that.values(passed=result.passed, evaluation=result.uri))
    return find(call, result.sha256)


def find(call: Call, beginning: str) -> api.RuntimeManifest:
    alike = _SHOWN.filter_by(team_id=call.team.id).where(manifests.c.sha256.startswith(beginning))
    if not (rows := call.db.execute(alike.limit(2)).mappings().all()):
        raise NotFound(f"There is no manifest {beginning}. `fleet manifest list` shows them.")
    if len(rows) > 1:
        raise Conflict(f"Several manifests begin with {beginning}. Give more of its hash.")
    call.target.object_id = rows[0]["sha256"]
    return api.RuntimeManifest(**rows[0])
