"""Retries a call after a pause, while it is not done, fails, or reports that it is busy."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_result

_Result = TypeVar("_Result")

_BUSY_PAUSES = (2, 4, 8, 16, 32)


def wait_until(
    call: Callable[[], _Result],
    seconds: float,
    *,
    is_done: Callable[[_Result], bool] = bool,
    pauses: Sequence[float] = (0.1,),
) -> _Result:
    """Calls until a result passes `is_done` and returns it, or the last one when the time is up."""
    deadline = time.monotonic() + seconds
    return Retrying(
        retry=retry_if_result(lambda result: not is_done(result)),
        wait=lambda state: min(_next_of(pauses, state), max(deadline - time.monotonic(), 0)),
        stop=lambda _: time.monotonic() >= deadline,
        retry_error_callback=_last_result,
    )(call)


def retry_on_error(
    call: Callable[[], _Result],
    is_temporary: Callable[[BaseException], bool],
    *,
    pauses: Sequence[float],
    seconds: float = math.inf,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> _Result:
    """Retries after temporary errors. Raises the last one when the time is up, or if cancelled."""
    deadline = time.monotonic() + seconds
    return Retrying(
        retry=retry_if_exception(is_temporary),
        wait=lambda state: _next_of(pauses, state),
        stop=lambda _: is_cancelled() or time.monotonic() >= deadline,
        reraise=True,
    )(call)


def retry_while_busy(
    send: Callable[[], _Result],
    is_busy: Callable[[_Result], bool],
    *,
    asked_pause: Callable[[_Result], float | None],
    seconds: float,
    sleep: Callable[[float], None],
) -> _Result:
    """For a rate-limited API. Pauses as long as a reply asks, or else twice as long each time.

    Returns the last reply, still busy, after five retries or if the pauses would exceed `seconds`.
    """

    def pause(state: RetryCallState) -> float:
        asked = asked_pause(_last_result(state))
        return _next_of(_BUSY_PAUSES, state) if asked is None else asked

    def gives_up(state: RetryCallState) -> bool:
        is_last = state.attempt_number > len(_BUSY_PAUSES)
        return is_last or state.idle_for + state.upcoming_sleep > seconds

    return Retrying(
        retry=retry_if_result(is_busy),
        wait=pause,
        stop=gives_up,
        sleep=sleep,
        retry_error_callback=_last_result,
    )(send)


def _next_of(pauses: Sequence[float], state: RetryCallState) -> float:
    """Returns the pause after this attempt. The last pause in the list is repeated."""
    return pauses[min(state.attempt_number, len(pauses)) - 1]


def _last_result(state: RetryCallState) -> Any:
    assert state.outcome
    return state.outcome.result()
