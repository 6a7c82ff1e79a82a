"""Computes a manifest's hashes. The service and the executors share this code."""

from sync_hermes.api.fleet.rollouts import ManifestInFull, NewManifest, PinnedSkill, Pins
from sync_hermes.core.errors import Invalid
from sync_hermes.core.ids import sha256_of_json, sha256_of_text
from sync_hermes.standalone.shared.skills import files as rules


def files_of(name: str, skill: PinnedSkill) -> rules.Files:
    try:
        files = rules.from_wire(skill.files, skill.binary, skill.executable)
    except ValueError:
        raise Invalid(f"The skill {name} holds what is neither Unicode nor Base64.") from None
    sizes = [len(file.content) for file in files.values()]
    lacking = None if rules.MAIN in files else f"it has no {rules.MAIN}"
    if fault := lacking or rules.fault_in(files) or rules.fault_in_sizes(sizes):
        raise Invalid(f"The skill {name} cannot be pinned: {fault}.")
    return files


def pins_of(content: NewManifest | ManifestInFull, hermes_version: str, model: str | None) -> Pins:
    return Pins(
        hermes_version=hermes_version,
        model=model,
        skills={
            name: sha256_of_json(rules.manifest_of(files_of(name, skill)))
            for name, skill in content.skills.items()
        },
        rules=content.rules and sha256_of_text(content.rules),
    )
