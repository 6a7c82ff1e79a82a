"""The pages that need a session. Each module holds one subject's."""

from sync_hermes.surfaces.console.pages import (
    audit,
    contracts,
    decisions,
    drafts,
    evaluation,
    fleet,
    home,
    interview,
    meetings,
    profile,
    questions,
    settings,
    skills,
    tasks,
    teams,
    upload,
)

PAGES = (
    *home.PAGES,
    *profile.PAGES,
    *interview.PAGES,
    *drafts.PAGES,
    *settings.PAGES,
    *teams.PAGES,
    *questions.PAGES,
    *upload.PAGES,
    *decisions.PAGES,
    *meetings.PAGES,
    *skills.PAGES,
    *tasks.PAGES,
    *fleet.PAGES,
    *contracts.PAGES,
    *audit.PAGES,
    *evaluation.PAGES,
)
