"""Operations on signing in to the console."""

from datetime import datetime

from pydantic import Field

from sync_hermes.api.access_rules import PEOPLE, About, CallerKind, Rule
from sync_hermes.api.fields import AboutPerson, Input, Line, Name, Output
from sync_hermes.api.operation import Operation, Route

CONSOLE = "console"  # The console's name in the audit log's `surface` column.
SIGN_IN_PATH = "/sign-in"


class NewLoginLink(AboutPerson):
    url: Line = Field(description="The service's address, as the person's browser reaches it.")
    minutes: int = Field(15, ge=1, le=1_440, description="How long it is valid.")


class LoginLink(Output):
    url: str = Field(description="A GET shows a button. A POST signs in, once.")
    person: str
    expires_at: datetime


class Session(Output):
    id: str
    key_id: str | None = Field(description="The human key that it stems from, and ends with.")
    created_at: datetime
    expires_at: datetime


class StartedSession(Session):
    token: str


class Sessions(Output):
    sessions: list[Session] = Field(description="Those in force, newest first.")


class SignOut(AboutPerson):
    id: Name | None = Field(None, description="One session. Without, every session and link.")


class SignedOut(Output):
    person: str
    ended: int


_OWN = Rule(PEOPLE, About.PERSON)

CREATE_LOGIN_LINK = Operation(
    "create_login_link",
    "Make a short-lived link that signs a person in to the console, once.",
    NewLoginLink,
    LoginLink,
    _OWN,
    Route("POST", "/login-links"),
    writes=True,
)
SIGN_IN = Operation(
    "sign_in",
    "Start a console session, for a link or a human key. The console calls it.",
    Input,
    StartedSession,
    Rule(frozenset({CallerKind.HUMAN}), About.PERSON),
    writes=True,
)
LIST_SESSIONS = Operation(
    "list_sessions",
    "Where a person is signed in to the console.",
    AboutPerson,
    Sessions,
    _OWN,
    Route("GET", "/sessions"),
)
SIGN_OUT = Operation(
    "sign_out",
    "End one of a person's console sessions, or all of them and their unused links, at once.",
    SignOut,
    SignedOut,
    _OWN,
    Route("DELETE", "/sessions"),
    writes=True,
)

OPERATIONS = (CREATE_LOGIN_LINK, SIGN_IN, LIST_SESSIONS, SIGN_OUT)
