"""The installers' consent flags, and the prompts that ask for consent when no flag is given."""

from typing import Annotated

import typer

from sync_hermes.hosts.consent import Consent
from sync_hermes.surfaces.cli import output

SendMessages = Annotated[
    bool | None,
    typer.Option(
        help="Send each message to the service, to find precedents. By default only to one on "
        "this machine."
    ),
]
Reflect = Annotated[
    bool | None,
    typer.Option(help="Let Hermes's own model read your reasons between turns, for principles."),
]
Evaluate = Annotated[
    bool | None,
    typer.Option(
        help="Let Hermes's own model predict your recorded choices between turns, from its memory "
        "with and without your profile. `lift` shows the result."
    ),
]


def resolve_consent(
    flags: Consent, earlier: Consent, url: str, *, has_a_model: bool, may_ask: bool
) -> Consent:
    """Takes each consent from its flag, then from the last install, then by asking at a terminal.

    A consent that none of these gives stays unset, so its default applies.
    """
    from sync_hermes.standalone.plugin.budget import CALLS_A_DAY, CHARACTERS_A_DAY
    from sync_hermes.standalone.shared.service import is_local

    consent = flags.or_else(earlier)
    if not (may_ask and output.can_ask()):
        return consent
    if consent.send_messages is None and not is_local(url):
        question = (
            "\nTo find the past decisions that bear on a message, the service needs that message. "
            f"It neither stores nor logs it.\nSend your messages to {url}?"
        )
        consent = consent._replace(send_messages=typer.confirm(question, err=True))
    if consent.reflect is None and has_a_model:
        question = (
            "\nBetween turns, Hermes's own model can read your recorded reasons, to propose "
            f"principles and keep their record. That costs at most {CALLS_A_DAY} calls and "
            f"{CHARACTERS_A_DAY:,} characters a day.\nAllow it?"
        )
        consent = consent._replace(reflect=typer.confirm(question, err=True))
    return consent
