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
from sync_hermes.core.language import metering
from sync_hermes.core.language.llm_failures import (
    PADDING,
    RequestRefused,
    failure_for_status,
    failure_in_reply,
    may_be_cut,
    no_answer,
    was_cut,
)
from sync_hermes.core.settings import LlmSettings
from sync_hermes.core.urls import is_loopback

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat.chat_completion import ChatCompletion, Choice

_SECONDS = 900  # A small machine can take minutes over a chunk of a meeting.
_ANSWER_TOKENS = 2_500
_FEWEST_ANSWER_TOKENS = 16  # Some endpoints refuse a lower limit.
_WITH_LOGPROBS: dict[str, Any] = {
    "logprobs": True,
    "top_logprobs": 20,
    "max_tokens": 8,
    "temperature": 0,
}
# A letter that stands alone, and so not the article in "A cautious person would say B".
_LETTER = re.compile(r"(?<![\w'])(?!A (?!is |seems )[a-z])([A-Z])(?![\w'])")
_WEIGHT_WITHOUT_LOGPROBS = 0.7  # The weight given to an answer that comes without probabilities.


class CutOff(Exception):
    """The prompt or the answer did not fit."""


class ContextTooSmall(CutOff):
    """The endpoint dropped part of the prompt. Shown if the caller cannot shorten the prompt."""

    def __init__(self, tokens_read: int) -> None:
        super().__init__(
            f"The LLM's context is too small: it read only {tokens_read:,} tokens of a longer "
            "prompt. Give it a larger one. For Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384 "
            "or more."
        )


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        self.model = settings.model
        self._settings = settings
        self._gives_logprobs = True

    def pick(self, system: str, user: str, letters: Sequence[str]) -> list[float] | None:
        """Asks a multiple-choice question, and returns the probability of each letter.

        Returns None if the model names none of the letters, or the endpoint refuses the prompt.
        """
        try:
            reply = self._reply(system, user)
        except ContextTooSmall as error:
            # Shortening the prompt would change the question, and returning None would skip it
            # permanently.
            raise Unavailable(str(error)) from None
        if reply is None:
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
        rest = (1 - _WEIGHT_WITHOUT_LOGPROBS) / len(letters)
        return [rest + _WEIGHT_WITHOUT_LOGPROBS * (letter == said[0]) for letter in letters]

    def structured(self, system: str, user: str, schema: dict[str, Any]) -> str:
        """Asks for JSON that fits `schema`.

        The caller must validate it, as some endpoints do not.
        """
        described = {"name": "answer", "strict": True, "schema": schema}
        bound = {"response_format": {"type": "json_schema", "json_schema": described}}
        # Some endpoints take `response_format` and ignore it, so the prompt has the schema too.
        told = f"{system}\n\nThe answer's JSON Schema: {json.dumps(schema)}"
        for settings in ({**bound, "max_tokens": _ANSWER_TOKENS, "temperature": 0}, bound, {}):
            if reply := self._complete(told, user, settings):
                if reply.finish_reason in ("length", "content_filter"):
                    raise CutOff
                return reply.message.content or ""
        self._check_answers()
        raise CutOff  # The endpoint accepts a short prompt, so this one is too long for it.

    def _check_answers(self) -> None:
        if not self._complete("Answer with one letter.", "A or B?", {}):
            raise no_answer("status 400")

    def _reply(self, system: str, user: str) -> "Choice | None":
        """Returns the reply, or None if the endpoint refuses only this prompt, as a filter does."""
        if self._gives_logprobs:
            reply = self._complete(system, user, _WITH_LOGPROBS)
            if reply and reply.message.content:
                return reply
        reply = self._complete(system, user, {})
        if reply and reply.message.content:
            # A reasoning model rejects those settings, or runs out of tokens under them.
            self._gives_logprobs = False
        elif not reply:
            self._check_answers()
        return reply

    def _complete(self, system: str, user: str, settings: dict[str, Any]) -> "Choice | None":
        """Returns the reply, or None if refused. Raises if the endpoint truncated the prompt."""
        try:
            completion = self._send(system, user, settings)
        except RequestRefused:
            return None
        tokens = _prompt_tokens(completion)
        if may_be_cut(system + user, tokens):
            self._check_read_whole(system, user, settings, tokens)
        return completion.choices[0]

    def _check_read_whole(
        self, system: str, user: str, settings: dict[str, Any], tokens: int
    ) -> None:
        # Only the prompt's token count is needed, but not every model accepts a limit.
        if "max_tokens" in settings:
            settings = settings | {"max_tokens": _FEWEST_ANSWER_TOKENS}
        try:
            padded = self._send(system, user + PADDING, settings)
        except RequestRefused:
            return  # An endpoint that refuses a longer prompt does not cut one.
        if was_cut(tokens, _prompt_tokens(padded)):
            raise ContextTooSmall(tokens)

    def _send(self, system: str, user: str, settings: dict[str, Any]) -> "ChatCompletion":
        from openai import APIConnectionError, APIStatusError, OpenAIError

        try:
            completion: ChatCompletion = self._client.chat.completions.create(
                model=self.model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                **settings,
            )
        # An error's message may repeat the prompt, so none is kept as a cause.
        except APIStatusError as error:
            raise failure_for_status(error.status_code, error.body) from None
        except APIConnectionError as error:  # A timeout too.
            raise Outage(*no_answer(type(error).__name__).args) from None
        except (OpenAIError, ValueError) as error:
            raise no_answer(type(error).__name__) from None
        metering.record_usage(self.model, getattr(completion, "usage", None))
        if failure := failure_in_reply(completion):
            raise failure
        return completion

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        url = self._settings.url
        return OpenAI(
            base_url=url,
            api_key=self._settings.key or "none",  # Without one, the SDK sends OPENAI_API_KEY.
            default_headers=_own_headers(self._settings),
            timeout=_SECONDS,
            http_client=DefaultHttpxClient(trust_env=not is_loopback(url)),
        )


def _own_headers(settings: LlmSettings) -> dict[str, Any]:
    """Returns headers that stop the SDK from leaking the environment's OpenAI headers elsewhere."""
    from openai import Omit

    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = {line.partition(":")[0].strip() for line in lines if ":" in line}
    if urlsplit(settings.url).hostname != "api.openai.com":
        names |= {"OpenAI-Organization", "OpenAI-Project"}
    omitted = {name: Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {settings.key or 'none'}"}


def _bare(token: str) -> str:
    return token.strip(" \n*().")


def _prompt_tokens(completion: "ChatCompletion") -> int:
    """Returns the prompt's token count, or 0 if the endpoint reports none."""
    tokens = getattr(completion.usage, "prompt_tokens", None)
    return tokens if isinstance(tokens, int) else 0
