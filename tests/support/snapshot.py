"""A stand-in for Snapshot's hub, built from its source. It has not been compared with the hub.

It has the hub's limits and order, and refuses a field or a filter that is not listed here.
"""

import hashlib
import json
import math
import operator
import re
import threading
import time
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SPACE = "made-up.eth"
DAY = 86_400

MOST = {"first": 1_000, "skip": 5_000}
MOST_LISTED = 100
REQUESTS_A_MINUTE = 100

_PROPOSAL = dict.fromkeys(
    ("id", "title", "body", "choices", "type", "privacy", "start", "end", "created", "flagged")
)
_VOTE = dict.fromkeys(("id", "voter", "created", "choice", "reason")) | {"proposal": _PROPOSAL}
_FIELDS = {"space": {"id": None}, "proposals": _PROPOSAL, "votes": _VOTE}
_PAGING = {"first": "Int!", "skip": "Int!", "orderBy": "String", "orderDirection": "OrderDirection"}
_ARGUMENTS = {
    "space": {"id": "String!"},
    "proposals": _PAGING | {"where": "ProposalWhere"},
    "votes": _PAGING | {"where": "VoteWhere"},
}
_FILTER = re.compile(r"(id|space)(_in)?|(created)(_gte?|_lte?)?")
_TESTS = {
    None: operator.eq,
    "_in": lambda value, among: value in among,
    "_gt": operator.gt,
    "_gte": operator.ge,
    "_lt": operator.lt,
    "_lte": operator.le,
}


class Refused(Exception):
    """With the status: 400 for a query that does not fit the schema, and 200 past a limit."""


def address(number):
    return f"0xAb{number:038x}"


class SnapshotStandIn:
    def __init__(self):
        self.api = None
        self.key = "made-up-key"
        self.spaces = {SPACE}
        self.proposals = {}
        self.statuses = []
        self.votes_served = 0
        self.waits = []
        self.on_request = lambda number: None  # May give an answer in place of the usual one.
        self._votes = {}
        self._window, self._used = None, 0

    def propose(self, title="Fund it?", choices=("For", "Against", "Abstain"), ago=100, **fields):
        """It opened `ago` days ago, and runs for ten."""
        start = fields.get("start", int(time.time() - ago * DAY))
        proposal = {
            "id": _hash(len(self.proposals), title),
            "space": SPACE,
            "title": title,
            "body": "",
            "choices": list(choices),
            "type": "single-choice",
            "privacy": "",
            "created": start,
            "start": start,
            "end": start + 10 * DAY,
            "flagged": False,
        } | fields
        self.proposals[proposal["id"]] = proposal
        return proposal

    def vote(self, proposal, voter, choice, reason="", after=0):
        """Signed `after` seconds into the proposal. It replaces the voter's earlier one."""
        voter = address(voter) if isinstance(voter, int) else voter
        id_ = _hash(proposal["id"], voter, choice, reason, after)
        self._votes[proposal["id"], voter.lower()] = {
            "id": id_,
            "space": proposal["space"],
            "proposal": proposal["id"],
            "voter": voter,
            "created": proposal["start"] + after,
            "choice": _hash(id_) if proposal["privacy"] else choice,
            "revealed": choice,
            "reason": reason,
        }

    def reveal(self, proposal):
        """As after a shielded proposal closes. A vote keeps its id and its date."""
        for vote in self._votes.values():
            if vote["proposal"] == proposal["id"]:
                vote["choice"] = vote["revealed"]

    def sleep(self, seconds):
        """In place of the client's: the rate limit's clock moves on at once."""
        self.waits.append(seconds)

    def use_up(self, requests):
        """As another program at the same address would."""
        for _ in range(requests):
            self._count()

    def reply_to(self, request, key):
        if scripted := self.on_request(len(self.statuses) + 1):
            return scripted
        if key and key != self.key:
            return 401, {"error": "unauthorized", "error_description": "invalid api key"}, {}
        headers = {} if key else self._count()
        if "Retry-After" in headers:
            return 429, {"error": "unauthorized", "error_description": "too many requests"}, headers
        try:
            return 200, {"data": self._answer(*_parse(**request))}, headers
        except Refused as refusal:
            status, message = refusal.args
            return status, {"errors": [{"message": message}]}, headers

    def _count(self):
        now = time.monotonic() + sum(self.waits)
        if self._window is None or now >= self._window:
            self._window, self._used = now + 60, 0
        self._used += 1
        reset = math.ceil(self._window - now)
        return {
            "RateLimit-Limit": REQUESTS_A_MINUTE,
            "RateLimit-Remaining": max(REQUESTS_A_MINUTE - self._used, 0),
            "RateLimit-Reset": reset,
        } | ({"Retry-After": reset} if self._used > REQUESTS_A_MINUTE else {})

    def _answer(self, root, arguments, selection):
        if root == "space":
            return {root: {"id": arguments["id"]} if arguments["id"] in self.spaces else None}
        rows = _page((self._votes if root == "votes" else self.proposals).values(), **arguments)
        if root == "votes":
            self.votes_served += len(rows)
            rows = [row | {"proposal": self.proposals.get(row["proposal"])} for row in rows]
        return {root: [_selected(row, selection) for row in rows]}


def _hash(*parts):
    return "0x" + hashlib.sha256(ascii(parts).encode()).hexdigest()


def _page(rows, where=None, first=20, skip=0, orderBy="created", orderDirection="desc"):
    for name, value in {"first": first, "skip": skip}.items():
        if value > MOST[name]:
            raise Refused(200, f"The `{name}` argument must not be greater than {MOST[name]}")
    for name, value in (where or {}).items():
        if not (named := _FILTER.fullmatch(name)):
            raise Refused(400, f"Unknown filter {name}")
        if name.endswith("_in") and len(value) > MOST_LISTED:
            raise Refused(200, f"The `{name}` argument must not be greater than {MOST_LISTED}")
        if isinstance(value, int) and abs(value) >= 2**31:
            raise Refused(400, "An Int has 32 bits")
        field, test = named[1] or named[3], _TESTS[named[2] or named[4]]
        rows = [row for row in rows if test(row[field], value)]
    sign = {"asc": 1, "desc": -1}[orderDirection]
    return sorted(rows, key=lambda row: (sign * row[orderBy], row["id"]))[skip : skip + first]


def _selected(row, selection):
    return row and {
        name: _selected(row[name], inner) if inner else row[name]
        for name, inner in selection.items()
    }


def _parse(query, variables):
    """As much of GraphQL as one root field takes, with variables, strings and enums."""
    header, root, given, rest = re.fullmatch(
        r"query \((.*?)\) \{\s*(\w+)\((.*?)\)(.*)\}", query, re.DOTALL
    ).groups()
    types = dict(re.findall(r"\$(\w+): ([\w!]+)", header))
    arguments = {}
    for name, is_variable, value in re.findall(r'(\w+): (\$?)"?(\w+)', given):
        wanted = _ARGUMENTS.get(root, {}).get(name)
        if not wanted or (is_variable and types.get(value) not in (wanted, f"{wanted}!")):
            raise Refused(400, f"Unknown or mistyped argument {name} of {root}")
        arguments[name] = variables[value] if is_variable else value
    return root, arguments, _selection(deque(re.findall(r"\w+|\S", rest)), _FIELDS[root])


def _selection(tokens, known):
    if tokens.popleft() != "{":
        raise Refused(400, "An object needs a selection of fields")
    selection = {}
    while (name := tokens.popleft()) != "}":
        if name not in known:
            raise Refused(400, f"Unknown field {name}")
        selection[name] = known[name] and _selection(tokens, known[name])
    return selection


@contextmanager
def snapshot_stand_in():
    hub = SnapshotStandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, body, headers = hub.reply_to(request, self.headers["X-Api-Key"])
            hub.statuses.append(status)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            usual = {"Content-Type": "application/json", "Content-Length": len(body)}
            self.send_response(status)
            for name, value in (usual | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hub.api = f"http://127.0.0.1:{server.server_port}/graphql"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield hub
        finally:
            server.shutdown()
