"""What a person sets for themselves: context, delegation, being named, keys and sessions."""

from sync_hermes.api import access, evaluation, personal_data, sign_ins, trust, visibility
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import NOTHING_SHOWN, Action, Download, Page, Values, Visit
from sync_hermes.surfaces.console.roles import teams_of
from sync_hermes.surfaces.console.subjects import Subject

_MOST_TEAMS = 50


def _load(visit: Visit) -> Values:
    teams = [team.team for team in teams_of(visit) if team.role]
    keys = visit.call(access.LIST_KEYS, **visit.paged(20))
    return {
        "context": visit.call(evaluation.GET_CONTEXT),
        "naming": visit.call(visibility.GET_NAMING),
        "teams": teams,
        "preferences": [
            (team, preference)
            for team in teams[:_MOST_TEAMS]
            for preference in visit.call(trust.LIST_PREFERENCES, team=team, limit=200).preferences
        ],
        "keys": keys,
        "has_human_key": _has_human_key(visit, keys),
        "sessions": visit.call(sign_ins.LIST_SESSIONS).sessions,
    }


def _has_human_key(visit: Visit, shown: access.Keys) -> bool:
    is_all = len(shown.keys) == shown.total
    keys = shown.keys if is_all else visit.call(access.LIST_KEYS, limit=1_000).keys
    return any(key.kind is CallerKind.HUMAN and not key.revoked_at for key in keys)


def _new_key(visit: Visit, form: Form) -> access.IssuedKey:
    kind = form.fields.get("kind")
    scopes = ["ledger"] if kind == "ledger" else []
    return visit.send(access.CREATE_KEY, form, human=kind == "human", scopes=scopes)


def _new_link(visit: Visit, _: Form) -> sign_ins.LoginLink:
    return visit.call(sign_ins.CREATE_LOGIN_LINK, url=visit.base_url)


_CONTEXT = Subject(
    "context", evaluation.GET_CONTEXT, evaluation.Contexts, lambda one: {"its text": one.contexts}
)
_PREFERENCE = Subject(
    "preference",
    trust.LIST_PREFERENCES,
    trust.Preferences,
    lambda one: {
        f"whom you would ask on {each.category or 'any other'}": each for each in one.preferences
    },
    ("team",),
)
_NAMING = Subject("setting", visibility.GET_NAMING, visibility.Naming)
_KEY = Subject("key", access.LIST_KEYS, access.Key, keys=("id",))
_SESSION = Subject("session", sign_ins.LIST_SESSIONS, sign_ins.Session, keys=("id",))
_ACTIONS = {
    "context": Action(evaluation.SET_CONTEXT, "Your context is saved.", on=_CONTEXT),
    "forget": Action(
        evaluation.DELETE_CONTEXT, "Your context is deleted, in every version.", on=_CONTEXT
    ),
    "prefer": Action(
        trust.SET_PREFERENCE, "Your delegation preferences are saved.", on=NOTHING_SHOWN
    ),
    "take_back": Action(trust.SET_PREFERENCE, "That preference is taken back.", on=_PREFERENCE),
    "naming": Action(visibility.SET_NAMING, "Saved. Team views follow it at once.", on=_NAMING),
    "key": Action(access.CREATE_KEY, None, _new_key, on=NOTHING_SHOWN),
    "revoke": Action(access.REVOKE_KEY, "The key is revoked.", on=_KEY),
    "link": Action(sign_ins.CREATE_LOGIN_LINK, None, _new_link, on=NOTHING_SHOWN),
    "end": Action(sign_ins.SIGN_OUT, "That session has ended.", on=_SESSION),
    "erase": Action(
        personal_data.ERASE_PERSON, "You are erased.", then=lambda *_: "/sign-in", on=NOTHING_SHOWN
    ),
}


def _export(visit: Visit) -> Download:
    exported = visit.call(personal_data.EXPORT_PERSON).model_dump_json(indent=1)
    return Download("sync-hermes-export.json", exported, "application/json")


PAGES = (
    Page("/profile/settings", "settings", _load, _ACTIONS),
    Page("/profile/export.json", None, _export),
)
