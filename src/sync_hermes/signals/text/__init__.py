"""What a text says: the reasons in a rationale, the stance of an option, a question's topic."""

from sync_hermes.signals.text.reader import Reason, TextReader, Topic, reference_shares

__all__ = ["Reason", "TextReader", "Topic", "reference_shares"]
