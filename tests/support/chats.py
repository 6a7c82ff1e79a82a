"""Made-up chats, written in the layouts of the real exports."""

import json
import zipfile
from datetime import UTC, datetime

from sync_hermes.api.drafts import LIST_DRAFTS
from tests.support.scripted_model import text_of
from tests.support.site import command_json

MARCH_14 = datetime(2026, 3, 14, 12, tzinfo=UTC).timestamp()
DAY = 86_400
MARKER = "quokka-7731"
KEY = "ghp_" + "q7Lm2XcV9bN4zR8tK1wP5yH3dF6gJ0sAe2Ui"  # Made up.

POSTGRES = "We're going with Postgres for the booking app, because nobody here can run a cluster."
FRIDAYS = "From now on we never deploy on Fridays. Nobody is around at the weekend to fix it."
LEASE = "I've decided not to sign the five-year lease, because I never commit for more than a year."
VAN = "I've decided to sell the van, because it costs more to insure than it earns."


def alternating(*texts):
    """Turns that start with the person's."""
    return [(number % 2 == 0, text) for number, text in enumerate(texts)]


def chatgpt_node(id_, parent, is_own, text, at):
    message = {
        "id": id_,
        "author": {"role": "user" if is_own else "assistant", "name": None, "metadata": {}},
        "create_time": at,
        "content": {"content_type": "text", "parts": [text]},
        "status": "finished_successfully",
        "metadata": {},
        "recipient": "all",
    }
    return {"id": id_, "message": message, "parent": parent, "children": []}


def chatgpt_chat(turns, at=MARCH_14):
    mapping = {"root": {"id": "root", "message": None, "parent": None, "children": []}}
    last = "root"
    for number, (is_own, text) in enumerate(turns):
        id_ = f"m{number}"
        mapping[id_] = chatgpt_node(id_, last, is_own, text, at + number)
        mapping[last]["children"].append(last := id_)
    return {"title": "A chat", "create_time": at, "mapping": mapping, "current_node": last}


def claude_chat(turns, at=MARCH_14):
    messages = [
        {
            "uuid": f"m{number}",
            "parent_message_uuid": f"m{number - 1}" if number else "00000000-0000-4000-8000-0",
            "sender": "human" if is_own else "assistant",
            "text": text,
            "content": [{"type": "text", "text": text}],
            "created_at": f"{datetime.fromtimestamp(at + number, UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            "attachments": [],
            "files": [],
        }
        for number, (is_own, text) in enumerate(turns)
    ]
    return {"uuid": "c1", "name": "A chat", "chat_messages": messages}


def export_zip(path, files):
    """A file's content is bytes, or what is written as its JSON."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def export_of(path, *chats):
    """A ChatGPT export. A chat is its texts, the person's first. The chats are a day apart."""
    made = [chatgpt_chat(alternating(*one), MARCH_14 + at * DAY) for at, one in enumerate(chats)]
    return export_zip(path, {"conversations.json": made, "chat.html": b"<html></html>"})


def learn_offline(path, *flags, **options):
    return command_json(
        "learn", path, "--person", "member", "--reader", "offline", *flags, **options
    )


def drafts_of(site):
    return site.operator.call(LIST_DRAFTS, person="member", limit=1_000).drafts


def words_in(site):
    return {draft.rationale for draft in drafts_of(site)}


def lines_of(request):
    return [json.loads(line) for line in text_of(request, "user").splitlines()]


def finds_each_passage(request):
    """A scripted answer that takes every passage for a decision."""
    found = [
        {
            "passage": line["passage"],
            "question": f"What about {line['text'].split()[-1]}",
            "options": [],
            "choice": "That",
            "quote": line["text"],
            "weight": 2,
        }
        for line in lines_of(request)
        if "passage" in line
    ]
    return json.dumps({"decisions": found, "reversed": []})
