"""Links to Fathom's recordings. They are compared, never fetched."""

import re

from sync_hermes.core.errors import Invalid

_LINK = re.compile(
    r"(?i:(?:https?://)?(?:www\.)?fathom\.video)"
    r"(?P<path>/calls/\d+|/share(?:/[\w-]+)+)/*(?:[?#]\S*)?",
    re.ASCII,
)


def link_of(url: str) -> str:
    """Validates a link, and normalizes it so that two links to one page are equal."""
    found = _LINK.fullmatch(url.strip())
    if found is None:
        # The error omits the URL, since anyone who reads a share link can open its recording.
        raise Invalid(
            "Only Fathom links are taken, to a call or a shared recording on fathom.video. "
            "For any other meeting, paste the transcript."
        )
    return f"https://fathom.video{found['path']}"
