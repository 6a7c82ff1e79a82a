"""A chat model at any endpoint that speaks OpenAI's API."""

import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from sync_hermes.core.errors import Outage, Unavailable
from sync_hermes.core.settings import LlmSettings
from sync_hermes.core.urls import is_loopback
from sync_hermes.language import metering

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat.chat_completion import Choice

_SECONDS = 900  # A small machine can take minutes over a chunk of a meeting.
_ANSWER_TOKENS = 2_500
_WITH_ODDS: dict[str, Any] = {
    "logprobs": True,
    "top_logprobs": 20,
    "max_tokens": 8,
    "temperature": 0,
}
# A letter that stands alone, and so not the article in "A cautious person would say B".
_LETTER = re.compile(r"(?<![\w'])(?!A (?!is |seems )[a-z])([A-Z])(?![\w'])")
_SPOKEN_SURENESS = 0.7  # What an answer counts for when it comes without probabilities.


class CutOff(Exception):
    """The prompt or the answer did not fit."""


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        self.model = settings.model
        self._settings = settings
        self._gives_odds = True

    def pick(self, system: str, user: str, letters: Sequence[str]) -> list[float] | None:
        """How likely it holds each letter to be the answer. None if it answers with none."""
        if (reply := self._reply(system, user)) is None:
            return None
        for token in (reply.logprobs and reply.logprobs.content) or ():
            if _bare(token.token) in letters and token.top_logprobs:
                odds: dict[str, float] = defaultdict(float)
                for other in token.top_logprobs:
                    odds[_bare(other.token)] += math.exp(other.logprob)
                if total := sum(odds[letter] for letter in letters):
                    return [odds[letter] / total for letter in letters]
        said = [one for one in _LETTER.findall(reply.message.content or "") if one in letters]
        if not said:
            return None
        rest = (1 - _SPOKEN_SURENESS) / len(letters)
        return [rest + _SPOKEN_SURENESS * (letter == said[0]) for letter in letters]

    def structured(self, system: str, user: str, schema: dict[str, Any]) -> str:
        """Its answer, which the caller must check: not every endpoint holds it to `schema`."""
        described = {"name": "answer", "strict": True, "schema": schema}
        bound = {"response_format": {"type": "json_schema", "json_schema": described}}
        told = f"{system}\n\nThe answer's JSON Schema: {json.dumps(schema)}"
        for prompt, settings in (
            (system, {**bound, "max_tokens": _ANSWER_TOKENS, "temperature": 0}),
            (system, bound),
            (told, {}),
        ):
            if reply := self._complete(prompt, user, settings):
                if reply.finish_reason in ("length", "content_filter"):
                    raise CutOff
                return reply.message.content or ""
        self._check_answers()
        raise CutOff  # It takes a short prompt, so this one is too long for it.

    def _check_answers(self) -> None:
        if not self._complete("Answer with one letter.", "A or B?", {}):
            raise _unavailable("status 400")

    def _reply(self, system: str, user: str) -> "Choice | None":
        """None where it refuses this prompt and takes others, as a content filter does."""
        if self._gives_odds:
            reply = self._complete(system, user, _WITH_ODDS)
            if reply and reply.message.content:
                return reply
        reply = self._complete(system, user, {})
        if reply and reply.message.content:
            self._gives_odds = False  # A reasoning model refuses those settings, or runs out.
        elif not reply:
            self._check_answers()
        return reply

    def _complete(self, system: str, user: str, settings: dict[str, Any]) -> "Choice | None":
        from openai import APIConnectionError, APIStatusError, OpenAIError

        try:
            completion = self._client.chat.completions.create(
                model=self.model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                **settings,
            )
        except (OpenAIError, ValueError) as error:
            # Its message may repeat the prompt, so only its kind is told.
            status = error.status_code if isinstance(error, APIStatusError) else None
            if status in (400, 413, 422):  # It refuses this request, and may take another.
                return None
            if status == 402 or getattr(error, "type", None) == "insufficient_quota":
                raise Unavailable(  # OpenAI says so with a 429, but no wait mends it.
                    "The account of SYNC_LLM_KEY has no credit left, or is at its spending limit. "
                    "Add to it at the LLM's provider."
                ) from None
            if status == 429 or (status or 0) >= 500:
                raise Outage(f"The LLM is busy or down (status {status}). Try later.") from None
            if isinstance(error, APIConnectionError):  # A timeout too.
                raise Outage(*_unavailable(type(error).__name__).args) from None
            raise _unavailable(f"status {status}" if status else type(error).__name__) from None
        metering.note(self.model, getattr(completion, "usage", None))
        if not getattr(completion, "choices", None):
            raise _unavailable("a reply that is no chat completion")
        choice: Choice = completion.choices[0]
        return choice

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        url = self._settings.url
        return OpenAI(
            base_url=url,
            api_key=self._settings.key or "none",  # Else it would send OPENAI_API_KEY.
            default_headers=_own_headers(self._settings),
            timeout=_SECONDS,
            http_client=DefaultHttpxClient(trust_env=not is_loopback(url)),
        )


def _own_headers(settings: LlmSettings) -> dict[str, Any]:
    """The SDK sends any endpoint the headers that the environment holds for another."""
    from openai import Omit

    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = {line.partition(":")[0].strip() for line in lines if ":" in line}
    if urlsplit(settings.url).hostname != "api.openai.com":
        names |= {"OpenAI-Organization", "OpenAI-Project"}
    omitted = {name: Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {settings.key or 'none'}"}


def _bare(token: str) -> str:
    return token.strip(" \n*().")


def _unavailable(cause: str) -> Unavailable:
    return Unavailable(
        f"The LLM gave no answer ({cause}). Check SYNC_LLM_URL, SYNC_LLM_MODEL and SYNC_LLM_KEY."
    )
