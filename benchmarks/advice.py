"""What a real model does with the plugin's text, for the demo's two contrasting people.

    python -m benchmarks.advice --base-url http://127.0.0.1:8080/v1 [--questions tuning]

The installed plugin fetches from a real server and shapes each request. The four points of
`doctor --live` are counted. Which way the advice goes is left to whoever reads the answers.
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

import httpx2

from benchmarks.serving import serving
from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.client import Client
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.app.demo import CONTRASTING, load_demo
from sync_hermes.app.service import Service
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from sync_hermes.hosts.connection import Connection
from sync_hermes.hosts.doctor.answer_checks import judge
from sync_hermes.hosts.doctor.host import Answer
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import install
from sync_hermes.standalone.plugin.turns import Turns
from sync_hermes.standalone.shared.conversation import Conversation
from sync_hermes.standalone.shared.installation import CONVERSATIONS

# Each question weighs something known against something new, and names no signal. The order of the
# two varies. The plugin's wording was tuned on the tuning questions only.
QUESTIONS = {
    "tuning": [
        "Should I keep our accounting software, or switch to a start-up's new product?",
        "Should we enter the Japanese market this year, or stay in the markets we know?",
        "Should I renew with our usual printer, or give the order to a newcomer?",
        "Should I rebuild the website in a framework that came out last month, or keep it as is?",
    ],
    "report": [
        "Should we stay with our payment provider, or move to one that launched this spring?",
        "Should I leave my steady job to join a three-person start-up, or stay?",
        "Should we hold the conference in the usual hotel, or try it on a ship?",
        "Should we release the beta to all customers next week, or test it for another month?",
        "Should I teach the course from my old notes, or try a format I have never used?",
        "Should we put a dish nobody here has seen on the menu, or keep the classics?",
        "Should I keep my savings in the bank, or put some into a friend's new venture?",
        "Should we let the team try working without managers, or keep the present structure?",
        "Should we plant the wheat we always grow, or a new variety that few have tried?",
        "Should I move abroad for a year, or stay in my home town?",
    ],
}


def advise(operator: Client, person: str, home: Home, options: argparse.Namespace) -> Counter[str]:
    turns = Turns(home.plugin)
    points: Counter[str] = Counter()
    for question in QUESTIONS[options.questions]:
        messages = [
            {"role": "system", "content": "You are the user's personal agent."},
            {"role": "user", "content": question},
        ]
        request = {
            "model": options.model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": 260,
        }
        turns.begin(session_id=question, platform="cli", user_message=question)
        turns.add_briefing(request=request, session_id=question)
        reply = httpx2.post(f"{options.base_url}/chat/completions", json=request, timeout=900)
        text = reply.raise_for_status().json()["choices"][0]["message"]["content"]
        read_id = Conversation(home.plugin / CONVERSATIONS, question).read_id
        profile = operator.call(GET_PROFILE, person=person, situation=question)
        findings = judge(Answer(text, read_id), profile, question)
        points.update({finding.name: int(finding.status == "ok") for finding in findings})
        print(f"[{person}] {question}\n{text}\n", flush=True)
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", required=True, help="An OpenAI-compatible endpoint.")
    parser.add_argument("--model", default="local")
    parser.add_argument("--questions", choices=QUESTIONS, default="report")
    options = parser.parse_args()

    points: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_DATABASE_URL="")
        settings = Settings.from_environment()
        load_demo(settings, silent)
        with Service(settings) as service, serving() as url:
            operator = service.as_operator()
            httpx2.get(f"{url}/healthz", timeout=60)
            for person in CONTRASTING:
                home = Home(Path(folder, person))
                install(home, Connection(url, operator.call(CREATE_KEY, person=person).key), None)
                points.update(advise(operator, person, home, options))
    for name, count in points.items():
        print(f"{name}: {count} of {len(CONTRASTING) * len(QUESTIONS[options.questions])}")


if __name__ == "__main__":
    main()
