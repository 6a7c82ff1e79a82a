"""A team's members, who write votes and read views with their own keys."""

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES, RECORD_CHOICES
from sync_hermes.api.team_views import GET_ALIGNMENT_MAP, GET_FAULT_LINES, GET_TEAM_ALIGNMENT
from sync_hermes.api.trust import GET_TRUST_RECOMMENDATION


def member(site, person, role=None, team="crew"):
    site.operator.call(ADD_MEMBER, team=team, person=person, role=role)
    return site.as_holder_of(site.key(person, human=True))


def write(client, rows, team="crew"):
    client.call(RECORD_CHOICES, team=team, choices=rows)


def delete(client, scenario):
    [own] = (one for one in client.call(LIST_CHOICES).choices if one.scenario == scenario)
    client.call(DELETE_CHOICE, id=own.id)


def views(client):
    operations = (GET_TEAM_ALIGNMENT, GET_ALIGNMENT_MAP, GET_FAULT_LINES, GET_TRUST_RECOMMENDATION)
    return [client.call(one, team="crew", limit=200) for one in operations]


def pairs(client):
    view = client.call(GET_TEAM_ALIGNMENT, team="crew", limit=200)
    listed = (*view.most_aligned, *view.most_divergent, *view.most_like_you)
    return {frozenset(pair.people): (pair.shared, pair.agreed) for pair in listed}


def voted_by_each(site, rows):
    """Everyone records their own. Gives their clients."""
    clients = {person: member(site, person) for person in sorted({row["person"] for row in rows})}
    for person, client in clients.items():
        write(client, [row for row in rows if row["person"] == person])
    return clients


def totals(client):
    view = client.call(GET_FAULT_LINES, team="crew", limit=200)
    return {one.scenario: one.counts for one in (*view.fault_lines, *view.common_ground)}
