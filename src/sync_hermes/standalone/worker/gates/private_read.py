"""The gate for PRIVATE_READ: one query on one account, up to the approved number of items."""

import re
from typing import Any

from sync_hermes.standalone.worker.gates.base import ModeGate, Refused, RunContext
from sync_hermes.standalone.worker.gates.commands import Call, command_in, google_script, parse
from sync_hermes.standalone.worker.gates.effects import Effect, Touch, named_in

_MAIL = {"mail": Touch.READ}
_SWITCHES = ("--json", "--preview")
_FORMAT = ("--json", "-o", "--output")
_ACCOUNT = ("-a", "--account")
_PAGE_SIZE = ("-s", "--page-size")


class PrivateReadGate(ModeGate):
    tools = ("terminal",)

    def __init__(self, context: RunContext) -> None:
        super().__init__(context)
        self._listed: set[str] = set()
        self._read: set[str] = set()

    def instructions(self) -> str:
        if self.commands:
            return super().instructions()
        google = f"python {google_script(self.context)}"
        return (
            "Only these pass, with the manifest's ACCOUNT, QUERY and at most its N items, and an "
            "ID from the listing:\n"
            "himalaya envelope search --account ACCOUNT --page-size N 'QUERY'\n"
            "himalaya message read --account ACCOUNT ID\n"
            f"{google} gmail search 'QUERY' --max N\n"
            f"{google} gmail get ID\n"
            f"{google} calendar list --start START --end END --max N (QUERY is START/END)"
        )

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        command = command_in(arguments)
        if self.commands:
            self.check_listed(command)
            unnamed = dict.fromkeys(("mail", "calendar"), Touch.READ)
            return Effect(named_in(command, Touch.READ) or unnamed, shows_mail="message")
        call = parse(command, self.context, _SWITCHES)
        if call.program == "himalaya" and call.one(*_ACCOUNT) != self.manifest["account"]:
            raise Refused("Name the manifest's account with --account.")
        match call.program, *call.words:
            case "himalaya", "envelope", "search" | "list", *query:
                call.allow_only(*_FORMAT, *_ACCOUNT, *_PAGE_SIZE)
                self._check_query(" ".join(query), call.one(*_PAGE_SIZE))
            case "google", "gmail", "search", query:
                call.allow_only("--max")
                self._check_query(query, call.one("--max"))
            case "google", "calendar", "list":
                return self._calendar(call)
            case ("himalaya", "message", "read", item) | ("google", "gmail", "get", item):
                call.allow_only(*_FORMAT, *_ACCOUNT, "--preview")
                return self._message(item)
            case _:
                raise Refused(self.instructions())
        return Effect(_MAIL, shows_mail="listing")

    def note_output(self, effect: Effect, output: str) -> None:
        if effect.shows_mail == "listing":
            self._listed.update(_ids_in(output))

    def _calendar(self, call: Call) -> Effect:
        call.allow_only("--start", "--end", "--max")
        self._check_query(f"{call.one('--start')}/{call.one('--end')}", call.one("--max"))
        return Effect({"calendar": Touch.READ}, shows_mail="listing")

    def _check_query(self, query: str, size: str | None) -> None:
        if query != self.manifest["query"]:
            raise Refused("Use the manifest's query, exactly as it is written.")
        if not (size and size.isdecimal() and 0 < int(size) <= self.manifest["most_items"]):
            raise Refused(f"Ask for at most {self.manifest['most_items']} items.")

    def _message(self, item: str) -> Effect:
        if item not in self._listed:
            raise Refused("Read only what the manifest's query has listed.")
        if len(self._read | {item}) > self.manifest["most_items"]:
            raise Refused(f"The manifest allows {self.manifest['most_items']} items.")
        self._read.add(item)
        return Effect(_MAIL, shows_mail="message")


def _ids_in(listing: str) -> list[str]:
    """Returns the `id` fields of JSON, or a table's first column, but no number in a subject."""
    in_json = re.findall(r'(?<!\\)"id":\s*"?([\w=-]+)', listing)
    is_json = re.search(r'^[\[{]\s*[{"]', listing, re.MULTILINE)  # A warning may come first.
    return in_json if is_json else re.findall(r"^[|│ ]*([\w=-]+)", listing, re.MULTILINE)
