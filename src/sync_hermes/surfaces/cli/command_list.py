"""Every top-level command, in the sections and the order in which `--help` lists them.

Each section has a folder in this package. Related commands share a module, so a few are in
another section's folder: `sources` says where.
"""

from typing import NamedTuple


class Command(NamedTuple):
    name: str
    summary: str  # At most 62 characters, so that its line fits in 80 columns.
    # The Typer object that defines it, as `module:attribute` within this package. Several,
    # separated by spaces, are joined into one group of subcommands.
    sources: str


SECTIONS = {
    "Start here": [
        Command(
            "setup", "Create your profile, and connect your agent to it.", "start.setup:commands"
        ),
        Command("demo", "Try it out on a made-up team, with a web console.", "start.demo:commands"),
        Command(
            "learn",
            "Find your decisions in your ChatGPT, Claude or Hermes chats.",
            "my_agent.learn:commands",
        ),
        Command(
            "import",
            "Import past choices from a spreadsheet, a form or a poll.",
            "start.import_choices:commands",
        ),
        Command(
            "profile",
            "Show how a person decides, and the evidence for it.",
            "start.profile:commands",
        ),
    ],
    "My own agent": [
        Command("hermes", "Give your Hermes Agent your profile.", "my_agent.hosts:hermes_group"),
        Command(
            "claude-code", "Give Claude Code your profile.", "my_agent.hosts:claude_code_group"
        ),
        Command(
            "doctor",
            "Check your setup, and say how to fix what is broken.",
            "start.doctor:commands",
        ),
        Command(
            "interview",
            "Answer made-up dilemmas, for a first profile in ten minutes.",
            "my_agent.interview:commands",
        ),
        Command(
            "choice",
            "Add, list, accept and delete your recorded choices.",
            "my_agent.choices:group",
        ),
        Command(
            "draft",
            "Keep, edit or drop the decisions found in your chats.",
            "my_agent.drafts:group",
        ),
        Command(
            "principle",
            "State, confirm and drop the rules that you decide by.",
            "my_agent.principles:group",
        ),
        Command(
            "reflect",
            "Have a model propose principles from your past reasons.",
            "my_agent.reflect:commands",
        ),
        Command(
            "label",
            "Review the values that a model found in your reasons.",
            "my_agent.labels:group",
        ),
        Command(
            "correction",
            "Correct your profile, or withdraw a quote from it.",
            "my_agent.corrections:group",
        ),
        Command(
            "feedback",
            "List the ratings that you gave to your agent's advice.",
            "my_agent.feedback:group",
        ),
        Command(
            "forecast", "Predict which option a person would pick.", "my_agent.forecasts:commands"
        ),
        Command(
            "predict", "Predict the missing choices in a table.", "my_agent.forecasts:commands"
        ),
        Command(
            "lift",
            "Measure how much a profile improves predictions.",
            "my_agent.evaluation:commands",
        ),
        Command(
            "context",
            "Store what your agent knows of you, for `lift` to compare.",
            "my_agent.contexts:group",
        ),
        Command(
            "signals",
            "Score each line of a file for the values that it expresses.",
            "my_agent.signals:commands",
        ),
        Command(
            "export", "Export all of a person's data, as JSON.", "my_agent.personal_data:commands"
        ),
    ],
    "My team": [
        Command(
            "join", "Accept an invite to a team, and set up your agent.", "my_team.invites:commands"
        ),
        Command(
            "team",
            "Manage a team's members, and see how the team decides.",
            "my_team.views:commands my_team.questions:team_commands "
            "my_team.members:commands my_team.invites:team_commands my_team.visibility:commands",
        ),
        Command(
            "question",
            "Answer, reveal and close the questions put to a team.",
            "my_team.questions:group",
        ),
        Command(
            "decision",
            "Keep a log of a team's decisions and their outcomes.",
            "my_team.decisions:group",
        ),
        Command(
            "capture", "Log the decisions in a meeting's transcript.", "my_team.meetings:commands"
        ),
        Command(
            "extract",
            "Show the decisions in a transcript, without storing them.",
            "my_team.transcripts:commands",
        ),
        Command(
            "transcript",
            "Show how a transcript file is read: who said what.",
            "my_team.transcripts:commands",
        ),
        Command(
            "meeting",
            "List captured meetings, and match speakers to members.",
            "my_team.meetings:group",
        ),
        Command(
            "fathom", "Capture a team's meetings from the Fathom notetaker.", "my_team.fathom:group"
        ),
        Command(
            "preference",
            "Say to whom you would delegate a kind of decision.",
            "my_team.preferences:group",
        ),
        Command(
            "eval",
            "Measure how well a team's past choices were predicted.",
            "my_agent.evaluation:commands",
        ),
        Command(
            "orchestrator",
            "Run a team's agent, which other agents can ask over A2A.",
            "my_team.orchestrator:group",
        ),
    ],
    "Agents at work": [
        Command(
            "task", "Create, claim, review and follow tasks.", "agents_at_work.ledger.tasks:group"
        ),
        Command(
            "workflow",
            "Start and follow a plan of several tasks.",
            "agents_at_work.ledger.workflows:group",
        ),
        Command(
            "worker",
            "Register an agent to take tasks, and report its health.",
            "agents_at_work.ledger.workers:worker_group",
        ),
        Command("fleet", "Run agents that work on tasks unattended.", "agents_at_work.fleet:group"),
        Command(
            "secret",
            "Store keys and passwords that a team's agents may ask for.",
            "agents_at_work.fleet.secrets:group",
        ),
        Command(
            "delegate",
            "Hand approved work to a Hermes Agent on another machine.",
            "agents_at_work.delegation:group",
        ),
        Command(
            "skill",
            "Version, lock and roll back an agent's skills.",
            "agents_at_work.skills:group",
        ),
        Command(
            "rules",
            "Set and check the rules that a Hermes Agent works under.",
            "agents_at_work.rules:group",
        ),
    ],
    "Running the service": [
        Command("serve", "Serve the web console, the REST API and MCP.", "running.serve:commands"),
        Command("service", "Keep the service running in the background.", "running.service:group"),
        Command("key", "Create, list and revoke API keys.", "running.keys:group"),
        Command(
            "login-link",
            "Make a one-time link that signs a person in to the console.",
            "running.sign_ins:commands",
        ),
        Command(
            "sign-out", "Sign a person out of the console everywhere.", "running.sign_ins:commands"
        ),
        Command(
            "person",
            "Merge two records of one person, or readmit an erased one.",
            "running.merges:commands my_agent.personal_data:person_commands",
        ),
        Command(
            "erase", "Delete a person and all of their data.", "my_agent.personal_data:commands"
        ),
        Command(
            "source",
            "Import choices from your own PostgreSQL (operator only).",
            "running.sources:group",
        ),
        Command(
            "snapshot",
            "Import a DAO's votes from Snapshot (operator only).",
            "running.snapshot:group",
        ),
        Command(
            "backup",
            "Write all data to one backup file (operator only).",
            "running.backups:commands",
        ),
        Command(
            "restore",
            "Restore a backup into an empty database (operator only).",
            "running.backups:commands",
        ),
        Command("audit", "Read and verify the log of every call.", "running.audit:group"),
        Command(
            "prove",
            "Test that the running service enforces its security controls.",
            "running.prove:commands",
        ),
    ],
}
