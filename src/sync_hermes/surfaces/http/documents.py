"""Serves the skills and the API reference. They need no key, and nothing comes from the store."""

import re
from functools import cache

from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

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


def routes(public_url: str | None) -> list[Route]:
    description = cache(lambda: openapi(public_url))
    return [
        Route("/api/docs", lambda _: HTMLResponse(_reference_page())),
        Route("/api/openapi.json", lambda _: JSONResponse(description())),
        Route("/agent-skill/SKILL.md", lambda _: _skill(PROFILE.name)),
        Route("/.well-known/skills/index.json", lambda _: _skill_index()),
        Route(
            "/.well-known/skills/{name}/SKILL.md",
            lambda request: _skill(request.path_params["name"]),
        ),
    ]


def _skill_index() -> Response:
    skills = [
        {"name": skill.name, "description": skill.description(), "files": ["SKILL.md"]}
        for skill in SKILLS
    ]
    return JSONResponse({"skills": skills})


def _skill(name: str) -> Response:
    if Skill(name) not in SKILLS:
        raise HTTPException(404)
    return Response(Skill(name).text(), media_type="text/markdown")


@cache
def _reference_page() -> str:
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render(reference())
    return _PAGE % re.sub(r"<h3>(\w+)", lambda h: f'<h3 id="{h[1].lower()}">{h[1]}', html)
