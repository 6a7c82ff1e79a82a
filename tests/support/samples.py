"""Made-up choices. People are named for what they do in a test."""

CAUTIOUS = [
    "If this fails there is no way back, and that risk is too high.",
    "It is dangerous to go ahead without a backup plan.",
    "We should play it safe until the security holes are closed.",
    "The worst case would be a disaster for us, so I would not gamble on it.",
    "Someone could get hurt, and we have no safeguards yet.",
    "Too risky: one outage would take everything down.",
    "I want a safety margin in case things go wrong.",
    "The downside is severe and cannot be undone.",
    "Better safe than sorry, since a breach would ruin us.",
    "This exposes us to serious risk that we cannot control.",
    "It is unsafe to release something that might lose data.",
    "We would be taking a reckless risk with no fallback.",
]
THRIFTY = [
    "It is far too expensive for what we get.",
    "We cannot afford this on our budget.",
    "The other offer is much cheaper and saves us money.",
    "That price is a waste of our limited funds.",
    "It would drain our savings, and money is tight.",
    "The cost is too high compared with what we can spend.",
    "Cutting this saves us a lot of cash every month.",
    "I would not pay that much when a free tool does it.",
    "Our budget is already stretched, so we must spend less.",
    "It is overpriced, and we need to keep costs down.",
    "Spending so much would leave us with no money.",
    "The fees are too steep for a team with little cash.",
]
CHATTER = ["gm", "yes", "https://example.com/thread/17", "👍👍", "Thanks everyone!", "LFG!!!"]


def rows_of(person, rationales, prefix="s", **columns):
    return [
        {
            "person": person,
            "scenario": f"{prefix}{number}",
            "question": f"Go ahead with plan {prefix}{number}?",
            "options": "Yes|No",
            "choice": "No",
            "rationale": rationale,
            "decided_at": f"2025-03-{number % 28 + 1:02}T12:00:00Z",
            **columns,
        }
        for number, rationale in enumerate(rationales)
    ]


def row(person="member", scenario="s1", choice="Yes", **columns):
    return {"person": person, "scenario": scenario, "choice": choice, **columns}
