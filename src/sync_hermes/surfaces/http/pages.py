"""What anyone may fetch: the skill and the API reference. None of it comes from the store."""

import re
from functools import cache
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse, Response

from sync_hermes.api.openapi import openapi
from sync_hermes.api.reference import reference
from sync_hermes.hosts.skill import PROFILE, SKILLS, Skill

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Sync Hermes API</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
table { border-collapse: collapse; width: 100%% }
th, td { border-bottom: 1px solid #8884; padding: .3rem .6rem; text-align: left }
</style>
<main>%s</main></html>
"""


def router(public_url: str | None) -> APIRouter:
    pages = APIRouter()
    described = cache(lambda: openapi(public_url))

    @pages.get("/api/docs")
    def api_reference() -> HTMLResponse:
        return HTMLResponse(_reference_page())

    @pages.get("/api/openapi.json")
    def api_description() -> dict[str, Any]:
        return described()

    @pages.get("/agent-skill/SKILL.md")
    def profile_skill() -> Response:
        return any_skill(PROFILE.name)

    @pages.get("/.well-known/skills/index.json")
    def skill_index() -> dict[str, Any]:
        described = [{"name": skill.name, "description": skill.description()} for skill in SKILLS]
        return {"skills": [{**entry, "files": ["SKILL.md"]} for entry in described]}

    @pages.get("/.well-known/skills/{name}/SKILL.md")
    def any_skill(name: str) -> Response:
        if Skill(name) not in SKILLS:
            raise HTTPException(404)
        return Response(Skill(name).text(), media_type="text/markdown")

    return pages


@cache
def _reference_page() -> str:
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render(reference())
    return _PAGE % re.sub(r"<h3>(\w+)", lambda h: f'<h3 id="{h[1].lower()}">{h[1]}', html)
