"""What a person sets for themselves: context, delegation, being named, keys and sessions."""

from sync_hermes.api import access, shadow, sign_ins, trust, visibility
from sync_hermes.surfaces.console.forms import Form
from sync_hermes.surfaces.console.page import Action, Page, Values, Visit
from sync_hermes.surfaces.console.pages.roles import teams_of

_MOST_TEAMS = 50


def _load(visit: Visit) -> Values:
    teams = [team.team for team in teams_of(visit) if team.role]
    return {
        "context": visit.call(shadow.GET_CONTEXT),
        "naming": visit.call(visibility.GET_NAMING),
        "teams": teams,
        "preferences": [
            (team, preference)
            for team in teams[:_MOST_TEAMS]
            for preference in visit.call(trust.LIST_PREFERENCES, team=team, limit=200).preferences
        ],
        "keys": visit.call(access.LIST_KEYS, **visit.paged(20)),
        "sessions": visit.call(sign_ins.LIST_SESSIONS).sessions,
    }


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
}

PAGES = (Page("/profile/settings", "settings", _load, _ACTIONS),)
