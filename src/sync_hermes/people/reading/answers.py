"""Validates a model's answer against its schema, and its quotes against their source."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sync_hermes.api.fields import explain
from sync_hermes.api.readings import ReadingTask
from sync_hermes.core.language.terms import is_unspaced, terms_of

_FEWEST_TERMS = 2
_THINKING_ENDS = "</think>"
# Models straighten typographic marks when they copy. Each replacement keeps the text's length.
_MARKS = str.maketrans("‘’‚‛“”„‟«»–—", '\'\'\'\'""""""--')


class Answer(BaseModel):
    """The schema forbids extra fields, as strict endpoints require, but parsing ignores them."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)


AnswerT = TypeVar("AnswerT", bound=Answer)


class Malformed(Exception):
    """An invalid answer. The message names fields, and repeats nothing that the model wrote."""


def task_of(id_: str, kind: str, instructions: str, text: str, answer: type[Answer]) -> ReadingTask:
    schema = answer.model_json_schema()
    return ReadingTask(
        id=id_, kind=kind, instructions=instructions, text=text, answer_schema=schema
    )


def parse_answer(model: type[AnswerT], given: str | dict[str, Any]) -> AnswerT:
    """Parses an answer, skipping any reasoning or code fence around its JSON object."""
    try:
        return model.model_validate(_object_in(given) if isinstance(given, str) else given)
    except ValidationError as error:
        raise Malformed(f"The answer does not fit the schema ({explain(error, 3)}).") from None


def find_quote(source: str, quote: str) -> str | None:
    """Finds a quote, ignoring case, spacing and quote style, and returns the source's own text.

    A single word would be found in almost any text, so it matches only if it is the whole source.
    """
    words = quote.translate(_MARKS).strip("\"'… \n").split()
    if not words or len(quote) > 2 * len(source) + 10:
        return None
    # Match on word boundaries, or "safe" would be found in "unsafe".
    start = "" if is_unspaced(words[0][0]) else r"(?<!\w)"
    end = "" if is_unspaced(words[-1][-1]) else r"(?!\w)"
    pattern = start + r"\s+".join(map(re.escape, words)) + end
    if not (match := re.search(pattern, source.translate(_MARKS), re.IGNORECASE)):
        return None
    found = source[match.start() : match.end()]
    terms = terms_of(found)
    return found if len(terms) >= _FEWEST_TERMS or terms == terms_of(source) else None


def _object_in(text: str) -> object:
    said = text.rpartition(_THINKING_ENDS)[2]
    try:
        return json.JSONDecoder().raw_decode(said, said.index("{"))[0]
    except (ValueError, RecursionError):
        raise Malformed("The answer holds no whole JSON object. It may be cut off.") from None
