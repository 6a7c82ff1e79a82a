"""Background work that will end says so when it does."""

import re
from itertools import islice
from pathlib import PurePath

from ..happenings import Breach, ToolCall
from ..keeper import Keeper
from ..reach import is_true, statements_of

_RULE = "gates.notify_on_complete"
_MOST_COMMANDS = 500
_MOST_WORDS = 60

# Of one command, less the folders in its words. A command that is not known is taken to end: a
# server that is converted only reports its own death, whereas a silent job is forgotten.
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


class Background(Keeper):
    def convert(self, call: ToolCall) -> Breach | None:
        args = call.args
        if call.name != "terminal" or not is_true(args.get("background")):
            return None
        is_heard = is_true(args.get("notify_on_complete")) or args.get("watch_patterns")
        if is_heard or args.get("notify") or not call.turn.rules[_RULE]:
            return None
        if any(_runs_on(words) for words, _ in islice(statements_of(call), _MOST_COMMANDS)):
            return None
        # After 0.19 the argument is `notify`, which prevails over the old one.
        args["notify_on_complete"] = True
        args.pop("notify", None)
        return Breach(
            _RULE,
            "Warning: background work that ends needs notify_on_complete=true. It was set for "
            "this command. Pass it yourself next time.",
        )


def _runs_on(words: list[str]) -> bool:
    command = f" {' '.join(PurePath(word[-80:]).name for word in words[:_MOST_WORDS])} "
    return bool(_WATCHES.search(command) or (_SERVES.search(command) and not _ENDS.search(command)))
