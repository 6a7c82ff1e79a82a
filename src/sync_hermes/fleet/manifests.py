"""Runtime manifests. One never changes: its name is its hash."""

import json

from sqlalchemy import select, update

from sync_hermes.access.call import Call
from sync_hermes.api.fleet import rollouts as api
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from sync_hermes.core.paging import page_of
from sync_hermes.core.sql import insert_missing
from sync_hermes.core.text import fold
from sync_hermes.fleet.pinning import hash_of, pins_of
from sync_hermes.fleet.tables import manifests
from sync_hermes.hosts.rules.rules_file import parse_rules

_SHOWN = select(*manifests.c[tuple(api.RuntimeManifest.model_fields)])


def create_manifest(call: Call, new: api.NewManifest) -> api.RuntimeManifest:
    if len(set(map(fold, new.skills))) < len(new.skills):
        raise Invalid("Two of its skills differ only by letter case.")
    if new.rules:
        parse_rules(new.rules, "The manifest's rules.yaml")
    pins = pins_of(new, new.hermes_version, new.model).model_dump()
    row = {
        "team_id": call.team.id,
        "sha256": hash_of(pins),
        "pins": pins,
        "skills": json.dumps(new.model_dump()["skills"]),
        "rules": new.rules,
        "created_at": call.at,
    }
    insert_missing(call.db, manifests, [row])
    return find(call, hash_of(pins))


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
