"""Votes and proposals, as Snapshot gives them. Times are Unix seconds."""

import re
from typing import Annotated, Any

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # NUL, and half of an emoji that was cut in two.


def _storable(text: Any) -> Any:
    return _UNSTORABLE.sub("", text) if isinstance(text, str) else text or ""


_Text = Annotated[str, BeforeValidator(_storable)]
_Id = Annotated[str, Field(pattern=r"^[!-~]{1,100}$")]
_Second = Annotated[int, Field(ge=0, lt=2**31)]


class _Given(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Vote(_Given):
    id: _Id  # A changed vote replaces the earlier one, under a new id and date.
    voter: _Text
    created: _Second
    choice: Any
    reason: _Text
    # None once the proposal is deleted.
    proposal: _Id | None = Field(None, validation_alias=AliasPath("proposal", "id"))


class Proposal(_Given):
    id: _Id
    title: _Text
    body: _Text
    choices: list[_Text]
    type: _Text
    privacy: _Text
    start: _Second
    end: _Second
    flagged: bool | None
