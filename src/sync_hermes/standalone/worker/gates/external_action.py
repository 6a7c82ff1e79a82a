"""The gate for EXTERNAL_ACTION: only the approved content, recipients and number of sends."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from sync_hermes.standalone.contracts.disclosure import CONTENT_FILE
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.worker.gates.base import ModeGate, Refused, RunContext
from sync_hermes.standalone.worker.gates.commands import Call, command_in, google_script, parse
from sync_hermes.standalone.worker.gates.effects import Effect, Touch, named_in

_ADDRESSED = ("--to", "--cc", "--bcc")


class Message(NamedTuple):
    recipients: list[str]
    subject: str | None
    body: str | None
    body_file: str | None = None
    attachments: tuple[str, ...] = ()


class ExternalActionGate(ModeGate):
    tools = ("terminal",)

    def __init__(self, context: RunContext) -> None:
        super().__init__(context)
        self._actions = 0

    def instructions(self) -> str:
        once = "Each try counts as an action, since one that fails may have gone out."
        if self.commands:
            return f"{super().instructions()} {once}"
        return (
            "Only these pass, with the manifest's recipients, and its subject and account if it "
            f"has them. The text must be the approved one, letter for letter. It is in the "
            f"FILE {CONTENT_FILE}. {once}\n"
            "himalaya message compose --account A --to R --subject 'S' --body-file FILE "
            "--attach PATH --send (or --body 'TEXT')\n"
            f"python {google_script(self.context)} gmail send --to R --subject 'S' --body 'TEXT'\n"
            "hermes send --to R --file FILE (or 'TEXT')"
        )

    def allow(self, tool: str, arguments: dict[str, Any]) -> Effect:
        command = command_in(arguments)
        if self.commands:
            self.check_listed(command)
            unnamed = dict.fromkeys(("mail", "calendar", "production"), Touch.UNKNOWN)
            touches = named_in(command, Touch.CHANGED) or unnamed
        else:
            call = parse(command, self.context, ("--send", "--json"))
            self._check(message := self._message_of(call))
            is_mail = any(one.lower().startswith("email") for one in message.recipients)
            touches = {"mail": Touch.CHANGED} if is_mail or call.program != "hermes" else {}
            if call.program == "hermes":
                self._check_attaches_nothing(message)
        if self._actions >= self.manifest["most_actions"]:
            raise Refused("The manifest's actions are used up.")
        self._actions += 1
        return Effect(touches, has_effect=True)

    def _message_of(self, call: Call) -> Message:
        addressed = [one.strip() for it in call.all(*_ADDRESSED) for one in it.split(",")]
        subject, body = call.one("--subject"), call.one("--body")
        match call.program, *call.words:
            case "himalaya", "message", "compose":
                files = ("--body-file", "--attach", "--account")
                call.allow_only(*_ADDRESSED, *files, "--subject", "--body", "--send", "--json")
                if call.one("--account") != self.manifest.get("account"):
                    raise Refused("Give --account as the manifest does, or else leave it out.")
                attached = tuple(call.all("--attach"))
                return Message(addressed, subject, body, call.one("--body-file"), attached)
            case "google", "gmail", "send":
                call.allow_only(*_ADDRESSED, "--subject", "--body")
                return Message(addressed, subject, body)
            case "hermes", "send", *text if len(text) < 2:
                call.allow_only("--to", "--subject", "--file", "--json")
                return Message(addressed, subject, next(iter(text), None), call.one("--file"))
        raise Refused(self.instructions())

    def _check(self, message: Message) -> None:
        approved = {one.casefold() for one in self.manifest["recipients"]}
        if not message.recipients or {one.casefold() for one in message.recipients} - approved:
            raise Refused("Send only to the manifest's recipients.")
        if (message.subject or None) != self.manifest.get("subject"):
            raise Refused("Give the manifest's subject, and none if it has none.")
        given = [sha256_of(message.body)] if message.body is not None else []
        given += [self._digest(message.body_file)] if message.body_file is not None else []
        if given != [self.manifest["content_sha256"]]:
            raise Refused("That is not the approved content.")
        attached = sorted(map(self._digest, message.attachments))
        if attached != sorted(self.manifest.get("attachments_sha256") or ()):
            raise Refused("Those are not the approved attachments.")

    def _check_attaches_nothing(self, message: Message) -> None:
        body = message.body or self._file(message.body_file or "").read_text("utf-8", "replace")
        if "MEDIA:" in f"{message.subject}\n{body}":
            raise Refused("For `MEDIA:`, `hermes send` attaches a file that no hash binds.")

    def _digest(self, name: str) -> str:
        with self._file(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _file(self, name: str) -> Path:
        if not (path := self.context.folder / Path(name).expanduser()).is_file():
            raise Refused(f"There is no file {name}.")
        return path
