"""With a scripted model that errs as OpenAI, OpenRouter and Ollama are documented to."""

import json
import traceback

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from sync_hermes.core.errors import Outage, Unavailable
from sync_hermes.core.language.llm import CutOff, Llm
from sync_hermes.core.settings import LlmSettings
from tests.support.scripted_model import cutting, scripted_model, text_of, tokens_in, whole_body
from tests.support.site import serving

SCHEMA = {"type": "object", "properties": {"verdict": {"type": "string"}}}
PRIVATE = "Mara is leaving in May."


@pytest.fixture
def model():
    with scripted_model() as model:
        yield model


@pytest.fixture
def llm(model):
    return Llm(LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted"))


def refused(kind):
    """Returns the error that the user sees, and the headers that were sent."""
    sent = {}

    async def complete(request):
        sent.update(request.headers)
        return JSONResponse({"error": {"type": kind}}, 429, {"retry-after-ms": "1"})

    with serving(Starlette(routes=[Route("/chat/completions", complete, methods=["POST"])])) as url:
        llm = Llm(LlmSettings(url=url, model="any", key="ours"))
        with pytest.raises(Unavailable) as raised:
            llm.pick("Answer with one letter.", "A or B?", "AB")
    return str(raised.value), sent


def test_an_account_with_no_credit_is_not_told_to_wait():
    assert "no credit" in refused("insufficient_quota")[0]
    assert "Try later" in refused("requests")[0]


def test_what_the_environment_holds_for_another_endpoint_is_not_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer theirs\nX-Token: theirs")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "theirs")

    _, sent = refused("requests")

    assert (sent["authorization"], "theirs" in str(sent)) == ("Bearer ours", False)


def test_the_schema_is_in_every_prompt_for_an_endpoint_that_ignores_the_format(llm, model):
    model.script = [400, 400, "{}"]

    assert llm.structured("Judge.", "This.", SCHEMA) == "{}"
    assert ["response_format" in request for request in model.requests] == [True, True, False]
    assert all(json.dumps(SCHEMA) in text_of(request, "system") for request in model.requests)


def at_the_top(error):
    return whole_body(error=error)


def in_the_choice(error, finish_reason="error"):
    choice = {"message": {"content": "A"}, "finish_reason": finish_reason, "error": error}
    return whole_body(choices=[choice])


def in_a_choice_that_stopped(error):
    return in_the_choice(error, "stop")


def beside_an_answer(error):
    return whole_body(error=error, choices=[{"message": {"content": "A"}}])


@pytest.mark.parametrize(
    "placed", [at_the_top, in_the_choice, in_a_choice_that_stopped, beside_an_answer]
)
def test_an_error_with_status_200_is_what_its_code_says(llm, model, placed):
    for code, kind, words in [
        (502, Outage, "status 502"),
        ("429", Outage, "status 429"),
        (408, Outage, "status 408"),
        ("server_error", Outage, "Try later"),
        (402, Unavailable, "no credit"),
        ("insufficient_quota", Unavailable, "no credit"),
        (401, Unavailable, "SYNC_LLM_KEY"),
        (403, Unavailable, "status 403"),
    ]:
        model.otherwise = placed({"code": code, "message": f"Failed on: {PRIVATE}"})
        for ask, last in ((llm.structured, SCHEMA), (llm.pick, "AB")):
            with pytest.raises(Unavailable, match=words) as raised:
                ask("Judge.", PRIVATE, last)
            assert raised.type is kind
            assert PRIVATE not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (in_the_choice(None), Outage),
        (in_the_choice({"code": PRIVATE}), Outage),
        (at_the_top(f"No such route for {PRIVATE}"), Unavailable),
        (whole_body(choices=[{}]), Unavailable),
        (whole_body(choices={"odd": 1}), Unavailable),
    ],
)
def test_a_failure_with_no_code_is_no_answer_either(llm, model, reply, kind):
    model.otherwise = reply

    with pytest.raises(Unavailable) as raised:
        llm.structured("Judge.", PRIVATE, SCHEMA)

    assert (raised.type, PRIVATE in str(raised.value)) == (kind, False)


@pytest.mark.parametrize(
    "error",
    [
        {"code": 400},
        {"code": "context_length_exceeded"},
        {"code": 403, "metadata": {"reasons": ["harassment"], "flagged_input": PRIVATE}},
    ],
)
def test_a_refusal_with_status_200_costs_that_prompt_only(llm, model, error):
    model.otherwise = lambda request: in_the_choice(error) if PRIVATE in text_of(request) else "B"

    assert llm.pick("Judge.", PRIVATE, "AB") is None
    with pytest.raises(CutOff):
        llm.structured("Judge.", PRIVATE, SCHEMA)
    assert llm.structured("Judge.", "Less.", SCHEMA) == "B"


def of_tokens(count):
    return "and " * count


@pytest.mark.parametrize(
    ("context", "kept", "sent"),
    [(4_096, 4_096, 4_100), (4_096, 2_050, 4_100), (4_096, 4_095, 30_000), (3_333, 1_668, 3_400)],
    ids=["by a few tokens", "to half the context", "by far", "at an odd context"],
)
def test_a_prompt_that_was_cut_is_neither_answered_nor_scored(llm, model, context, kept, sent):
    model.otherwise = cutting(lambda _: "A", context, kept)

    with pytest.raises(CutOff):
        llm.structured("Judge.", of_tokens(sent), SCHEMA)
    with pytest.raises(Unavailable, match=f"only {kept:,} tokens.*OLLAMA_CONTEXT_LENGTH"):
        llm.pick("Judge.", of_tokens(sent), "AB")


@pytest.mark.parametrize(("sent", "requests"), [(3_100, 1), (2_048, 2), (4_000, 2)])
def test_a_prompt_that_fits_is_sent_again_only_if_its_count_is_round(llm, model, sent, requests):
    model.otherwise = cutting(lambda _: "A", context=4_020, kept=2_012)

    assert llm.pick("Judge.", of_tokens(sent), "AB") == pytest.approx([0.85, 0.15])
    assert len(model.requests) == requests


def test_a_count_that_leaves_out_cached_tokens_is_no_cut(llm, model):
    def counts_what_is_new(request):
        return {"content": "{}", "usage": {"prompt_tokens": tokens_in(text_of(request)) - 2_500}}

    model.otherwise = counts_what_is_new

    assert llm.structured("Judge.", of_tokens(3_000), SCHEMA) == "{}"
    assert [request["max_tokens"] for request in model.requests] == [2_500, 16]


def test_an_endpoint_that_refuses_the_padded_prompt_has_read_the_first(llm, model):
    model.script = [{"content": "{}", "usage": {"prompt_tokens": 4_096}}, 400]

    assert llm.structured("Judge.", of_tokens(4_000), SCHEMA) == "{}"


@pytest.mark.parametrize(
    "usage", [None, {}, "none", *({"prompt_tokens": n} for n in (None, 0, 9, "many", 512_000))]
)
def test_an_endpoint_that_does_not_count_is_taken_at_its_word(llm, model, usage):
    model.usage = usage

    assert llm.structured("Judge.", of_tokens(9_000), SCHEMA) == "Done."
    assert len(model.requests) == 1
