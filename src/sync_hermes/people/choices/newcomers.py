"""Tells who in an input is new to the team, and which of them may be a member, spelt otherwise."""

import shlex
from collections.abc import Mapping, Sequence

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.access.private_teams import private_team_owner
from sync_hermes.api.choice_table import ChoiceRow
from sync_hermes.api.choices import Lookalike
from sync_hermes.core.errors import Conflict
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices.aliases import Renaming
from sync_hermes.people.choices.spellings import find_lookalikes

_MOST_LISTED = 20


def with_names_settled(rows: Sequence[ChoiceRow], names: Mapping[str, str]) -> Sequence[ChoiceRow]:
    """Replaces each of these names, in any letter case, with the handle that it means."""
    if not (meant := {fold(name): handle for name, handle in names.items()}):
        return rows
    used = {name for row in rows for name in (row.person, *row.moved_by)}
    renaming = Renaming({name: meant[fold(name)] for name in used if fold(name) in meant})
    return [renaming.applied_to(row) for row in rows]


def known_people(call: Call, rows: Sequence[ChoiceRow], *, everyone: bool) -> dict[str, str]:
    """Maps the folded handle of the caller, and of each present or former member, to the handle.

    Without `everyone`, it has only the members whom the rows name.
    """
    known = {fold(own.handle): own.handle} if (own := call.caller.person) else {}
    if not call.target.team:
        return known
    named = set(map(fold, {name for row in rows for name in (row.person, *row.moved_by)}))
    among = None if everyone else named | {name.lstrip("@") for name in named}
    return known | membership.present_or_former(call, among)


def newcomers_among(call: Call, people: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    if call.target.team and private_team_owner(call, call.team):
        return []
    return [handle for folded, handle in people.items() if folded not in known]


def lookalikes_among(
    newcomers: Sequence[str], known: Mapping[str, str], names: Mapping[str, str]
) -> list[Lookalike]:
    """Leaves out the newcomers that `names` has confirmed."""
    settled = {fold(name) for name, handle in names.items() if fold(name) == fold(handle)}
    found = find_lookalikes(newcomers, known.values())
    return [
        Lookalike(name=name, may_be=alike)
        for name, alike in found.items()
        if fold(name) not in settled
    ]


def refuse_lookalikes(lookalikes: Sequence[Lookalike]) -> Conflict:
    lines = [
        f"Nothing was recorded: {count_of(len(lookalikes), 'new name')} may mean someone else."
    ]
    for one in lookalikes[:_MOST_LISTED]:
        lines.append(f"Who is '{one.name}'?")
        lines += [f"  {it}: --same {shlex.quote(f'{one.name}={it}')}" for it in one.may_be]
        lines.append(f"  someone new: --new {shlex.quote(one.name)}")
    if more := len(lookalikes[_MOST_LISTED:]):
        lines.append(f"{more:,} more are in doubt.")
    lines.append("If all are new, give --all-new. Over HTTP, use `names`.")
    return Conflict("\n".join(lines))
