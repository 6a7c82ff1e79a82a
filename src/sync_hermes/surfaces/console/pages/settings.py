"""What a person sets for themselves: context, delegation, being named, keys and sessions."""

from sync_hermes.api import access, personal, shadow, sign_ins, trust, visibility
from sync_hermes.api.rules import CallerKind
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Download, Page, Values, Visit
from sync_hermes.surfaces.console.pages.roles import teams_of

_MOST_TEAMS = 50


def _load(visit: Visit) -> Values:
    teams = [team.team for team in teams_of(visit) if team.role]
    keys = visit.call(access.LIST_KEYS, **visit.paged(20))
    return {
        "context": visit.call(shadow.GET_CONTEXT),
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


_ACTIONS = {
    "context": Action(shadow.SET_CONTEXT, "Your context is saved."),
    "forget": Action(shadow.DELETE_CONTEXT, "Your context is deleted, in every version."),
    "prefer": Action(trust.SET_PREFERENCE, "Your delegation preferences are saved."),
    "naming": Action(visibility.SET_NAMING, "Saved. Team views follow it at once."),
    "key": Action(access.CREATE_KEY, None, _new_key),
    "revoke": Action(access.REVOKE_KEY, "The key is revoked."),
    "link": Action(sign_ins.CREATE_LOGIN_LINK, None, _new_link),
    "end": Action(sign_ins.SIGN_OUT, "That session has ended."),
    "erase": Action(personal.ERASE_PERSON, "You are erased.", then=lambda *_: "/sign-in"),
}


def _export(visit: Visit) -> Download:
    exported = visit.call(personal.EXPORT_PERSON).model_dump_json(indent=1)
    return Download("sync-hermes-export.json", exported, "application/json")


PAGES = (
    Page("/profile/settings", "settings", _load, _ACTIONS),
    Page("/profile/export.json", None, _export),
)
