"""The paths in a Hermes home that the rules plugin uses."""

from dataclasses import dataclass
from pathlib import Path

PLUGIN_NAME = "sync-rules"


@dataclass(frozen=True)
class Places:
    home: Path

    @property
    def rules(self) -> Path:
        return self.home / "rules.yaml"

    @property
    def soul(self) -> Path:
        return self.home / "SOUL.md"

    @property
    def seal(self) -> Path:
        return self.home / "IDENTITY_HASH"

    @property
    def config(self) -> Path:
        return self.home / "config.yaml"

    @property
    def env(self) -> Path:
        return self.home / ".env"

    @property
    def memory(self) -> Path:
        return self.home / "memories" / "MEMORY.md"

    @property
    def user(self) -> Path:
        return self.home / "memories" / "USER.md"

    @property
    def feedback_log(self) -> Path:
        return self.home / "memories" / "feedback.jsonl"

    @property
    def conversation_log(self) -> Path:
        return self.home / "memories" / "conversations.jsonl"

    @property
    def block_log(self) -> Path:
        return self.home / "logs" / "rules.jsonl"

    @property
    def skills(self) -> Path:
        return self.home / "skills"

    @property
    def plugin(self) -> Path:
        return self.home / "plugins" / PLUGIN_NAME

    @property
    def rulebook(self) -> Path:
        return self.plugin / "rulebook.json"

    @property
    def is_orchestrators(self) -> bool:
        return (self.home / "orchestrator.yaml").exists()
