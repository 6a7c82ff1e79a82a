"""The pages that need a session. Each module holds one subject's."""

from sync_hermes.surfaces.console.pages import (
    audit,
    decisions,
    evaluation,
    home,
    meetings,
    profile,
    settings,
    skills,
    tasks,
    teams,
    upload,
)

PAGES = (
    *home.PAGES,
    *profile.PAGES,
    *settings.PAGES,
    *teams.PAGES,
    *upload.PAGES,
    *decisions.PAGES,
    *meetings.PAGES,
    *skills.PAGES,
    *tasks.PAGES,
    *audit.PAGES,
    *evaluation.PAGES,
)
