"""Commands as people write them in a CLAUDE.md. All the texts are made up."""

from pathlib import Path

import pytest

from sync_hermes.standalone.rules_plugin.project.commands import commands_from
from sync_hermes.standalone.rules_plugin.project.texts import Text


def commands(*texts, scripts=None):
    texts = [Text(Path("CLAUDE.md"), text, text) for text in texts]
    found = commands_from(texts, [(Path("package.json"), scripts or {})])
    return {kind: one.line for kind, one in found.items()}


@pytest.mark.parametrize(
    "text",
    [
        "- Test: `pytest -q`",
        "* **Test**: `pytest -q`",
        "1. **Tests:** `pytest -q` (takes a minute)",
        "Test command: pytest -q",
        "- Run all tests: `pytest -q`",
        "- `pytest -q` - runs the suite",
        "| Task | Command |\n|---|---|\n| Test | `pytest -q` |",
        "| Test | pytest -q |",
        "| `pytest -q` | Run the tests |",
        "```bash\npip install -e .  # first\npytest -q   # run tests\n```",
        "~~~\n# Run tests\n$ pytest \\\n    -q\n~~~",
        "## Testing\n\n```sh\npytest -q\n```",
        "## Tests\n\n    pytest -q",
        "Run `pytest -q` before each commit.",
        "Never commit without running `pytest -q`.",
        "Don't forget to run `pytest -q`.",
        "Never run `npm test`; use `pytest -q`.",
        "Do not run `npm test`, use `pytest -q` instead.",
        "Use `pytest -q` rather than `npm test`.",
        "- Test: `pytest -q` (never `npm test`)",
        "- Test: `pytest -q` - do not skip it",
        "- Test (does not need a network): `pytest -q`",
        "- Single test: `pytest -k name`\n- Watch: `npm run test:watch`\n- Test: `pytest -q`",
        "- Test: `pytest -q`\n- **Testing**: Use `hypothesis` where you can",
        "## Don't\n- `npm test`\n\n## Do\n- `pytest -q`",
    ],
)
def test_a_command_is_found_however_it_is_written(text):
    assert commands(text) == {"test": "pytest -q"}


@pytest.mark.parametrize(
    "text",
    [
        "Never run `npm test`.",
        "- **NEVER** run `npm test` or `npm run build`",
        "You should never\nrun `npm test` here.",
        "- Test: don't use `npm test`",
        "- `npm test` is broken",
        "- `npm test` - do not use",
        "- ❌ `npm test`",
        "Never run these:\n\n- `npm test`\n- `make build`",
        "## Forbidden commands\n```\nnpm test\n```",
        "```bash\n# Don't do this\nnpm test\n```",
        "```bash\nnpm test  # never run this\n```",
        "<!-- - Test: `npm test` -->",
        "- Tests: `tests/`\n- Build: `dist/app.js`\n- Format: `YYYY-MM-DD` for dates",
        "- Test: make sure that it works",
        "Tests are in `tests/unit`, and `conftest.py` has the fixtures.",
        "## Testing\n```bash\nnpm install\ncd app\n```",
        "```bash\n# Run tests\ndocker compose up\nuv add pytest\n```",
        "```python\nmake test\n```",
    ],
)
def test_a_prohibition_or_a_mere_name_is_no_command(text):
    assert commands(text) == {}


def test_each_kind_is_told_apart():
    block = """```bash
cargo build --tests
# Lint and format
cargo fmt
cargo clippy -- -D warnings
cargo check   # Type check
cd web
npm test
```"""
    assert commands(block) == {
        "build": "cargo build --tests",
        "test": "cd web && npm test",
        "lint": "cargo clippy -- -D warnings",
        "format": "cargo fmt",
        "typecheck": "cargo check",
    }


def test_maven_builds_by_installing_and_a_runners_name_is_not_yet_a_command():
    text = "- Runner: `cargo nextest`\n```\nmvn clean install  # Build, install\ncargo test\n```"
    assert commands(text) == {"build": "mvn clean install", "test": "cargo test"}


def test_a_label_vouches_for_any_program():
    assert commands("- Build: `frob all`\n- Type-check: `frob`\n- Lint: `make test`") == {
        "build": "frob all",
        "lint": "make test",
        "typecheck": "frob",
    }


def test_a_prohibition_also_removes_a_script_and_a_more_general_command():
    scripts = {"test": "npm run test", "lint": "npm run lint"}
    found = commands("- Build: `make`", "Never run `npm test` or `make`.", scripts=scripts)
    assert found == {"lint": "npm run lint"}
