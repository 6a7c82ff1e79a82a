"""Sets `notify_on_complete` on background commands that are expected to end."""

import re
from itertools import islice
from pathlib import PurePath

from ..call_paths import is_true, statements_of
from ..events import Breach, ToolCall
from .base import RuleGroup

_RULE = "gates.notify_on_complete"
_MOST_COMMANDS = 500
_MOST_WORDS = 60

# These match one command, with folders stripped from its words. An unknown command is assumed to
# end: a server with the flag only reports its exit, but a job without it is forgotten.
_WATCHES = re.compile(
    r" --(watch|watchAll|reload|follow)(?! false) | (tail|journalctl|logs) (\S+ )*?-[a-zA-Z]*[fF] "
    r"| (tsc|webpack|sass|rollup|get) (\S+ )*?-w |^ while (true|:) | sleep infinity "
)
_ENDS = re.compile(
    r" (install|add|build|test|pytest|lint|curl|wget|git|gh|rsync|cp|tar|grep|echo|cd"
    r"|--help|--version|--abort-on-container-exit|--exit-code-from|-d|--detach) "
)
_SERVES = re.compile(
    r" (dev|start|serve|server|runserver|preview|watch|daemon|worker|port-forward|bootRun"
    r"|(dev|start|serve|watch):\S+|\S+[-_.]server|(server|app|bot|worker)\.(py|js|mjs|ts|rb)"
    r"|uvicorn|gunicorn|hypercorn|daphne|nodemon|vite|watchexec|entr|nginx|caddy|mongod|postgres"
    r"|ngrok|cloudflared|tensorboard|storybook|(flask|streamlit|fastapi|gateway) (\S+ )*?run"
    r"|jupyter[- ](lab|notebook)|\S*compose (\S+ )*?up|php -S|rails s|ssh (\S+ )*?-\w*N\w*) "
)


class Background(RuleGroup):
    def convert(self, call: ToolCall) -> Breach | None:
        args = call.args
        if call.name != "terminal" or not is_true(args.get("background")):
            return None
        is_heard = is_true(args.get("notify_on_complete")) or args.get("watch_patterns")
        if is_heard or args.get("notify") or not call.turn.rules[_RULE]:
            return None
        if any(_never_ends(words) for words, _ in islice(statements_of(call), _MOST_COMMANDS)):
            return None
        # After Hermes 0.19 the argument is `notify`, which overrides `notify_on_complete`.
        args["notify_on_complete"] = True
        args.pop("notify", None)
        return Breach(
            _RULE,
            "Warning: background work that ends needs notify_on_complete=true. It was set for "
            "this command. Pass it yourself next time.",
        )


def _never_ends(words: list[str]) -> bool:
    command = f" {' '.join(PurePath(word[-80:]).name for word in words[:_MOST_WORDS])} "
    return bool(_WATCHES.search(command) or (_SERVES.search(command) and not _ENDS.search(command)))
