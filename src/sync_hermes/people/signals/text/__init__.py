"""The built-in text models: they find a rationale's reasons, an option's stance and a topic."""

from sync_hermes.people.signals.text.options import overruled
from sync_hermes.people.signals.text.reader import Reason, TextReader, Topic, reference_shares

__all__ = ["Reason", "TextReader", "Topic", "overruled", "reference_shares"]
