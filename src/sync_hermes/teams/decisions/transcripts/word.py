"""Reads a Word document as lines, each numbered by its paragraph."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import iterparse  # type: ignore[import-untyped]

from sync_hermes.core.xml_limits import check_xml
from sync_hermes.teams.decisions.transcripts.formats import refusal
from sync_hermes.teams.decisions.transcripts.limits import (
    MAX_LINES,
    MAX_SPEECH,
    MAX_UNPACKED_BYTES,
    MAX_XML_TAGS,
    check_limit,
)
from sync_hermes.teams.decisions.transcripts.lines import Line

_BODIES = ("word/document.xml", "word/document2.xml")  # Word on the web writes the second.
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# ValueError covers what defusedxml forbids, and RuntimeError a password.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def word_lines(data: bytes) -> list[Line]:
    try:
        paragraphs = list(_paragraphs(_body(data)))
    except _DAMAGE:
        raise refusal("a damaged Word or zip file", "Save or download it again.") from None
    check_limit(sum(text.count("\n") + 1 for text in paragraphs), MAX_LINES, "lines")
    return [
        Line(number, text, after_gap=place == 0)
        for number, paragraph in enumerate(paragraphs, 1)
        for place, text in enumerate(filter(None, map(str.strip, paragraph.split("\n"))))
    ]


def _body(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            raise refusal("an Excel workbook")
        body = next((archive.getinfo(name) for name in _BODIES if name in names), None)
        # Word uses no other compression, and zipfile decompresses the others without a limit.
        if body is None or body.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal("a zip file but no Word document", "Unpack it, or save it as docx.")
        check_limit(body.file_size, MAX_UNPACKED_BYTES, "bytes unpacked")
        with archive.open(body) as part:
            xml = part.read(body.file_size)
    check_limit(xml.count(b"<"), MAX_XML_TAGS, "XML tags")
    check_xml(io.BytesIO(xml))
    return xml


def _paragraphs(xml: bytes) -> Iterator[str]:
    pieces: list[str] = []
    characters = 0
    for _, element in iterparse(io.BytesIO(xml), forbid_dtd=True):
        namespace, _, tag = element.tag.rpartition("}")
        if "wordprocessingml" in namespace:
            if tag == "p":
                yield "".join(pieces)
                pieces = []
            elif tag == "t":
                pieces.append((element.text or "").replace("\xa0", " "))
                characters += len(pieces[-1])
                # Allows for times and headings.
                check_limit(characters, 2 * MAX_SPEECH, "characters")
            elif tag in _CHARACTERS:
                pieces.append(_CHARACTERS[tag])
        element.clear()
