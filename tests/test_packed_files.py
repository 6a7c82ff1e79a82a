"""Small files that would fill a machine's memory, each given to its command under a cap."""

import io
import resource
import subprocess
import sys
import zipfile

import pytest
from openpyxl import Workbook

CAP = 1_000_000_000
SHEET, STYLES = "xl/worksheets/sheet1.xml", "xl/styles.xml"
WORD = '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'


def zipped(parts, packing=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", packing, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def xlsx(part, before, filling, packing=zipfile.ZIP_DEFLATED):
    book, plain = Workbook(), io.BytesIO()
    book.active.append(["person", "question", "choice"])
    book.save(plain)
    with zipfile.ZipFile(plain) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert before in parts[part]
    return zipped(parts | {part: parts[part].replace(before, filling + before, 1)}, packing)


def aliases(use):
    """Nine lines of YAML that stand for a thousand million values."""
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(8)]
    return "\n".join(["a0: &a0 [x, x, x, x, x, x, x, x, x, x]", *levels, use]).encode()


IMPORT, CAPTURE = ["import"], ["capture"]
FILES = {
    "styles": (IMPORT, lambda: xlsx(STYLES, b"</styleSheet>", b"<a/>" * 15_000_000)),
    "one-row": (IMPORT, lambda: xlsx(SHEET, b"</row>", b"<c/>" * 15_000_000)),
    "nesting": (IMPORT, lambda: xlsx(SHEET, b"</row>", b"<a>" * 15_000_000)),
    "bzip2": (IMPORT, lambda: xlsx(SHEET, b"</row>", b" ", zipfile.ZIP_BZIP2)),
    "docx": (CAPTURE, lambda: zipped({"word/document.xml": WORD + "<a>" * 15_000_000})),
    "plan": (["workflow", "start"], lambda: aliases("steps: [{key: a, title: b, input: *a8}]")),
    "roster": (["fleet", "apply"], lambda: aliases("agents: *a8")),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("name", FILES)
def test_it_is_refused_by_a_stated_limit(sqlite_site, tmp_path, name):
    sqlite_site.agent("ada", "owner")
    words, make = FILES[name]
    (tmp_path / "file").write_bytes(make())

    done = subprocess.run(
        [sys.executable, "-m", "sync_hermes", *words, tmp_path / "file", "--team", "crew"],
        preexec_fn=cap_memory,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1, done.stderr[-500:]
    assert "limit" in done.stderr or "packed in a way" in done.stderr
    assert "Traceback" not in done.stderr
