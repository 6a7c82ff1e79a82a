"""Bodies that are within the limit on bytes, and a real server under a memory cap to take them."""

import base64
import gzip
import json
import re
import resource
from contextlib import contextmanager
from pathlib import Path

import httpx2

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.operation import PREFIX
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK
from tests.support.console import Document
from tests.support.processes import running
from tests.test_packed_files import CAP, SHEET, STYLES, WORD, xlsx, zipped

MB = 1_000_000


class Capped:
    """`ada` owns the team `crew`, and has an agent key, a human key and a session."""

    def __init__(self, server, site=None):
        self.server = server
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        self.http = httpx2.Client(base_url=server.url, timeout=600)
        if site:
            site.operator.call(ADD_MEMBER, team="crew", person="ada", role="owner")
            self.agent, self.human = site.key("ada", scopes=["ledger"]), site.key("ada", True)
            self.http.post(site.operator.call(CREATE_LOGIN_LINK, person="ada", url=server.url).url)
            self.token = Document(self.http.get("/teams")).values("_token")[0]

    def megabytes(self, field):
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+)", status)[1]) * 1024 // MB

    def reset_peak(self):
        Path(f"/proc/{self.server.process.pid}/clear_refs").write_text("5")
        return self.megabytes("VmHWM")

    def call(self, key, method, path, body, **headers):
        headers |= {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        headers["Accept"] = "application/json, text/event-stream"
        return self.http.request(method, PREFIX + path, content=body, headers=headers)

    def skill(self, body, **headers):
        return self.call(self.agent, "PUT", "/skills/big", body, **headers)

    def post(self, path, body):
        return self.call(self.human, "POST", path, body)

    def choices(self, rows):
        return self.post("/choices", b'{"team":"crew","choices":%b}' % rows)

    def tool(self, name, arguments):
        params = b'{"name":"%b","arguments":%b}' % (name.encode(), arguments)
        body = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%b}' % params
        return self.call(self.agent, "POST", "/mcp", body)

    def capture(self, **fields):
        return self.post("/team/crew/captures", as_json(fields))

    def word(self, xml):
        packed = zipped({"word/document.xml": WORD + xml})
        return self.capture(file=base64.b64encode(packed).decode())

    def upload(self, content, page="upload", action="preview"):
        data = {"_token": self.token, "_action": action}
        return self.http.post(f"/teams/crew/{page}", data=data, files={"file": ("a", content)})

    def form(self, page, action, fields):
        body = f"_token={self.token}&_action={action}&".encode() + fields
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.http.post(f"/teams/crew/{page}", content=body, headers=headers)


@contextmanager
def capped(site):
    with running("serve", env=site.environment()) as server:
        one = Capped(server, site)
        try:
            yield one
        finally:
            one.http.close()


def as_json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def array(item, times):
    return b"[" + (item + b",") * (times - 1) + item + b"]"


def keys(count, value=b"0"):
    return b"{" + b",".join(b'"k%d":%b' % (n, value) for n in range(count)) + b"}"


def manifest(skills):
    return b'{"hermes_version":"1","skills":%b}' % skills


def row(**cells):
    return as_json({"person": "ada", "question": "Ship?", "choice": "ab"} | cells)


def with_different_options(rows):
    return [
        {
            "person": "ada",
            "question": f"q{n}",
            "choice": f"{n} 0",
            "options": [f"{n} {k}" for k in range(200)],
        }
        for n in range(rows)
    ]


def files(text, count=2):
    return as_json({"files": dict.fromkeys(["SKILL.md", "b.md"][:count], text)})


def tag_with(attributes):
    return "<c " + " ".join(f'a{n:x}=""' for n in range(attributes)) + "/>"


MANIFESTS = "/team/crew/fleet/manifests"
TABLE = b"person,question,choice,options\n"

# For each: how it is sent, its status, and words of its reply.
REFUSED_UNPARSED = {
    "empty objects as a skill": (
        lambda to: to.skill(b'{"files":%b}' % array(b"{}", 20 * MB)),
        413,
        "JSON values",
    ),
    "empty rows": (lambda to: to.choices(array(b"{}", 5 * MB)), 413, "JSON objects"),
    "nested arrays": (
        lambda to: to.choices(array(b"[" * 150 + b"]" * 150, 200_000)),
        413,
        "JSON values",
    ),
    "nested objects": (
        lambda to: to.choices(array(b'{"":' * 150 + b"0" + b"}" * 150, 80_000)),
        413,
        "JSON objects",
    ),
    "bad paths": (
        lambda to: to.skill(b'{"executable":%b}' % array(b"[]", 20 * MB)),
        413,
        "JSON values",
    ),
    "unknown keys": (lambda to: to.skill(keys(4 * MB)), 413, "JSON values"),
    "bad items over MCP": (
        lambda to: to.tool("sync_put_skill", b'{"executable":%b}' % array(b"{}", 2_700_000)),
        413,
        "JSON values",
    ),
    "an operation that is not the key's": (
        lambda to: to.call(to.agent, "POST", "/choices", array(b"{}", 20 * MB)),
        403,
        "may not call",
    ),
    "an operation that is no tool": (
        lambda to: to.tool("sync_record_choices", b'{"choices":%b}' % array(b"{}", 2_700_000)),
        413,
        "JSON values",
    ),
    "a stranger's webhook": (
        lambda to: to.http.post("/webhooks/fathom/none", content=array(b"{}", 5 * MB)),
        401,
        "signature",
    ),
    "gzip": (
        lambda to: to.skill(gzip.compress(array(b"{}", 20 * MB)), **{"Content-Encoding": "gzip"}),
        422,
        "compressed",
    ),
}
OTHERS = {
    "a huge key above many errors": (
        lambda to: to.post(MANIFESTS, manifest(b'{"%b":%b}' % (b"k" * MB, keys(2_000)))),
        413,
        "characters in one key",
    ),
    "many errors in many places": (
        lambda to: to.post(MANIFESTS, manifest(keys(200, keys(4_900)))),
        422,
        "skills.k0.k0",
    ),
    "YAML within a manifest": (
        lambda to: to.post(
            MANIFESTS, as_json({"hermes_version": "1", "rules": array(b"{}", 340_000).decode()})
        ),
        413,
        "marks",
    ),
    "a manifest of wide characters": (
        lambda to: to.post(MANIFESTS, manifest(keys(2, files("😀" + "\x7f" * 10 * MB, 1)))),
        200,
        "sha256",
    ),
    "bad rows to predict": (
        lambda to: to.post("/team/crew/predictions", b'{"rows":%b}' % array(keys(15), 100_000)),
        422,
        "rows.0",
    ),
    "too many rows": (lambda to: to.choices(array(row(), 290_000)), 413, "100,000 items"),
    "a name of many words": (
        lambda to: to.choices(array(row(person="ab " * 20 * MB), 1)),
        422,
        "200 characters",
    ),
    "options in one text": (
        lambda to: to.choices(array(row(options="ab|" * 20 * MB), 1)),
        422,
        "200 items",
    ),
    "options in many texts": (
        lambda to: to.choices(array(row(options="ab|" * 200), 95_000)),
        413,
        "items in all rows",
    ),
    "many different options": (
        lambda to: to.choices(as_json(with_different_options(9_000))),
        413,
        "different questions",
    ),
    "many different options to predict": (
        lambda to: to.post(
            "/team/crew/predictions", as_json({"rows": with_different_options(2_000)})
        ),
        413,
        "20,000 options",
    ),
    "a text of wide characters": (
        lambda to: to.choices(array(row(rationale=" 😀" + "a" * 60 * MB), 1)),
        413,
        "with an emoji",
    ),
    "the longest text of wide characters": (
        lambda to: to.choices(array(row(rationale=" 😀" + "a" * 21 * MB), 1)),
        422,
        "20000 characters",
    ),
    "JSON within a contract": (
        lambda to: to.post("/contracts", as_json({"contract": array(b"{}", 5 * MB).decode()})),
        413,
        "JSON values",
    ),
    "a skill of empty lines": (lambda to: to.skill(files("\n" * 10 * MB)), 200, "left out"),
    "a skill of hidden characters": (
        lambda to: to.skill(files("😀" + "\x7f" * 10 * MB)),
        200,
        "left out",
    ),
    "Base64 with many spaces": (lambda to: to.capture(file="ab " * 11 * MB), 413, "in a line"),
    "a transcript of one line": (
        lambda to: to.capture(transcript="Ada: 😀 " + "ab " * 6 * MB),
        413,
        "in a line",
    ),
    "a transcript of weeks": (
        lambda to: to.capture(transcript=("Ada: 😀 " + "ab cd. " * 27 + "\n") * 99_000),
        413,
        "characters of speech",
    ),
    "a transcript of short values": (
        lambda to: to.capture(transcript="[[]," + array(b'"ab"', 3_900_000).decode()[1:]),
        413,
        "JSON values",
    ),
    "a packed transcript of open tags": (lambda to: to.word("<a>" * 1_900_000), 413, "levels"),
    "a packed transcript of one tag": (lambda to: to.word(tag_with(4 * MB)), 413, "one XML tag"),
    "a packed transcript of words": (
        lambda to: to.word("<p>" + f"<t>😀 {'ab ' * 300_000}</t>" * 54 + "</p></document>"),
        413,
        "characters",
    ),
    "a form of escapes": (
        lambda to: to.form("upload", "record", b"packed=" + b"%41" * 11 * MB),
        422,
        "did not arrive whole",
    ),
    "a form of wide characters": (
        lambda to: to.form("meetings", "capture", "transcript=😀".encode() + b'"' * 24 * MB),
        413,
        "as a file",
    ),
    "an upload of short rows": (lambda to: to.upload(TABLE + b"a,b,c\n" * 990_000), 413, "choices"),
    "an upload of empty objects": (lambda to: to.upload(array(b"{}", 3_900_000)), 413, "values"),
    "an upload of JSON Lines": (
        lambda to: to.upload(b'{"a":%b}\n' % array(b"{}", 300_000) * 20),
        413,
        "objects",
    ),
    "an upload of options": (
        lambda to: to.upload(TABLE + (b"a,b,ab," + b"ab|" * 200 + b"\n") * 33_000),
        413,
        "items in options",
    ),
    "an upload that repeats a question": (
        lambda to: to.upload(b"Email," + b"why not " * 600 + b"?\n" + b"a,b\n" * 99_000),
        413,
        "characters",
    ),
    "a workbook of styles": (
        lambda to: to.upload(xlsx(STYLES, b"</cellXfs>", b"<xf/>" * 1_900_000)),
        413,
        "XML tags",
    ),
    "a workbook of one tag": (
        lambda to: to.upload(xlsx(SHEET, b"</row>", tag_with(4 * MB).encode())),
        413,
        "one XML tag",
    ),
    "a workbook of spaces": (
        lambda to: to.upload(xlsx(SHEET, b"</row>", b" " * 240 * MB)),
        413,
        "unpacked",
    ),
}
