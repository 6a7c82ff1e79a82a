"""A home with rules in force: in the real Hermes, or under a stand-in that calls the same hooks."""

import json
from itertools import count

from ruamel.yaml import YAML

from sync_hermes.core.clock import system_clock
from sync_hermes.hosts.rules import applying, sealing
from sync_hermes.standalone.rules_plugin import journal
from sync_hermes.standalone.rules_plugin.enforcer import Enforcer
from sync_hermes.standalone.rules_plugin.places import Places


def put_in_force(home, changes=None):
    """The starter rules, but for `changes`, such as {"gates.cross_profile": False}."""
    places = Places(home)
    applying.init(places)
    if changes:
        YAML().dump(changes, places.rules)
    applying.apply(places)
    return places


def seal(home):
    return sealing.seal(Places(home), system_clock())


def logged(home):
    return [(one["rule"], one["action"]) for one in journal.entries(Places(home).block_log)]


def results_in(request):
    """What the tools gave the model, in order."""
    return [one["content"] for one in request["messages"] if one["role"] == "tool"]


class Hooked:
    """Calls the hooks in Hermes's order, for the many cases that need no start of the real one.

    It runs no tool. The working folder is this process's.
    """

    def __init__(self, home, changes=None):
        self.places = put_in_force(home, changes)
        self.enforcer, self._numbers = Enforcer(self.places), count()
        self.begin()

    def begin(self, message="Go.", session="s", platform="cli", history=(), **more):
        self._ids = {"session_id": session, "turn_id": f"turn{next(self._numbers)}"}
        history = [*history, {"role": "user", "content": message}]
        about = {"platform": platform, "user_message": message, "conversation_history": history}
        self.enforcer.begin_turn(**self._ids, **about, **more)

    def told(self, supplied=""):
        request = {"messages": [{"role": "system", "content": supplied}]}
        self.enforcer.add_context(request=request, **self._ids)
        return request["messages"][0]["content"]

    def refusal(self):
        reply = self.enforcer.call_model(request={}, next_call=lambda _: None, **self._ids)
        return reply and reply.output_text

    def call(self, tool, /, gives=None, request=None, **args):
        """What the model gets. `self.ran` is the arguments with which the tool ran, or None."""
        self.ran = None
        about = {**self._ids, "api_request_id": request or f"request{next(self._numbers)}"}
        if blocked := self.enforcer.check_call(tool_name=tool, args=args, **about):
            return blocked["message"]

        def run(args):
            self.ran = args
            result = gives(args) if callable(gives) else gives or {"success": True}
            return result if isinstance(result, str) else json.dumps(result)

        return self.enforcer.run_call(tool_name=tool, args=args, next_call=run, **about)

    def blocks(self, tool, /, **args):
        self.call(tool, **args)
        return self.ran is None

    def answer(self, text):
        text = self.enforcer.amend_answer(response_text=text, **self._ids) or text
        self.enforcer.end_turn(assistant_response=text, **self._ids)
        return text
