from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.snapshot import import_in_steps
from tests.support.snapshot import SPACE, address


def take(site, space=SPACE, team="dao", **arguments):
    *_, total = import_in_steps(site.operator, space=space, team=team, **arguments)
    return total


def choices_of(site, voter):
    """Newest first."""
    return site.operator.call(LIST_CHOICES, person=address(voter)).choices
