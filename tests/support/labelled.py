"""A scripted reader of signals. It finds what it is told to, and so proves the plumbing only."""

from sync_hermes.api.signal_labels import LIST_LABELS, REVIEW_LABELS
from tests.support.principled import lines_of, read


def labelling(text, quotes):
    """The answer that gives a decision each signal whose quote in `quotes` its reason holds."""
    return {
        "decisions": [
            {
                "decision": line["decision"],
                "signals": [
                    {"signal": signal, "quote": quote}
                    for quote, signal in quotes.items()
                    if quote in line["reason"]
                ],
            }
            for line in lines_of(text)
        ]
    }


def label(client, quotes):
    return read(client, "signals", lambda text: labelling(text, quotes))


def confirm_labels(client, reject=(), **whose):
    revision = client.call(LIST_LABELS, **whose).revision
    return client.call(REVIEW_LABELS, revision=revision, reject=reject, **whose)
