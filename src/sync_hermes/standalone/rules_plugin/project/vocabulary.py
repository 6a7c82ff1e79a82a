"""The words and tool names that identify each kind of command."""

import re

KINDS = ("build", "test", "lint", "format", "typecheck")

# Words for each kind in a label or a comment.
WORDS = {
    "typecheck": r"type[ -]?check(?:s|ing|er)?|check(?:s|ing)?[ -]types|types",
    "build": r"build(?:s|ing)?|compile",
    "test": r"test(?:s|ing)?",
    "lint": r"lint(?:s|ing|ers?)?",
    "format": r"format(?:s|ting|ters?)?|fmt",
}
# Programs, subcommands and script names for each kind. The usual script name comes first.
NAMES = {
    "build": ("build", "compile", "assemble"),
    "test": (
        "test", "tests", "pytest", "unittest", "vitest", "jest", "mocha", "rspec", "nextest",
        "phpunit", "pest", "ctest", "tox", "gotestsum",
    ),
    "lint": (
        "lint", "clippy", "eslint", "oxlint", "flake8", "pylint", "rubocop", "golangci-lint",
        "vet", "staticcheck", "standardrb", "credo", "swiftlint",
    ),
    "format": (
        "format", "fmt", "prettier", "black", "gofmt", "gofumpt", "rustfmt", "clang-format",
        "pint", "spotlessapply", "spotless:apply",
    ),
    "typecheck": (
        "typecheck", "type-check", "check-types", "check:types", "mypy", "pyright",
        "basedpyright", "tsc", "vue-tsc", "phpstan",
    ),
}  # fmt: skip
SYNONYMS = (
    (re.compile(r"\b(ruff|biome) check\b"), r"\1 lint"),
    (re.compile(r"\b(mvnw?) (?:clean )?(?:install|package)\b"), r"\1 build"),
)
# Programs that run what comes after them.
RUNNERS = frozenset({
    "npm", "pnpm", "yarn", "bun", "npx", "bunx", "pnpx", "deno", "node", "turbo", "nx", "ng",
    "uv", "uvx", "poetry", "pdm", "hatch", "pipenv", "pixi", "python", "python3", "nox", "ruff",
    "biome", "pre-commit", "cargo", "go", "make", "just", "task", "mise", "mage", "bundle",
    "rake", "rails", "mvn", "mvnw", "gradle", "gradlew", "sbt", "dotnet", "composer", "php",
    "mix", "swift", "xcodebuild", "flutter", "dart", "zig", "cmake", "ninja", "meson", "bazel",
    "docker", "docker-compose", "nix", "bash", "sh", "forge", "cabal", "stack", "vite", "next",
})  # fmt: skip

# Words that a label may contain without narrowing its meaning.
FILLER = re.compile(
    r"\b(?:run(?:s|ning)?|all|the|to|for|with|use|and|code|commands?|project|unit|full|suite"
    r"|everything|production|auto|only)\b|\([^)]*\)|[\W_]"
)
_PARTS = (
    r"single|specific|individual|one|watch(?:all)?|cov|coverage|e2e|integration|bench\w*"
    r"|snapshots?|debug|docs?|docker|image|dev"
)
_OTHER_JOBS = r"update|install|sync|add|setup|clean(?!\s+\w)|serve|start|deploy|publish|generate"
# These mark a command that does only part of the job, or another job. PARTIAL is matched against
# the description, and NARROW against the command too.
PARTIAL = re.compile(rf"\b(?:{_PARTS})\b")
NARROW = re.compile(rf"\b(?:{_PARTS}|{_OTHER_JOBS})\b")
ONE_CASE = re.compile(
    r"<[^>]*>|\[[^]]*]|(?<!/)\.\.\.|::|path/to|\s-(?:k|t|run)\s|[/_.]\w+[._](?:test|spec)\b|test_\w+\.py"
)

FORBIDS = re.compile(
    r"\b(?:never|not|don['’]?t|avoid|instead of|rather than|no longer|forbidden|prohibited|banned"
    r"|deprecated|obsolete|wrong|bad|don['’]?ts|(?:must|should|can)n?['’]t)\b|[❌🚫⛔]|~~$"
)
# "Never commit without running X" asks for X.
INSISTS = re.compile(r"\b(?:forget|without|until|unless|before|skip(?:ping)?)\b")
CLAUSE_END = re.compile(
    r"[.;!?]\s|\bbut\b|\balways\b|(?:,|\s[-—–]+|—|`:)\s*(?:just |instead,? )?(?:use|run|prefer)\b"
)
CONDEMNS = re.compile(
    r"^\W*(?:(?:is|are) )?(?:broken|deprecated|forbidden|banned|obsolete|wrong|bad|hangs)\b"
    r"|^\W*(?:(?:must|should) (?:not|never) be|is not (?:allowed|supported|used))"
    r"|^\W*(?:does not|doesn['’]t|won['’]t) work"
    r"|\b(?:never|do not|don['’]?t)(?: (?:use|run))?(?: (?:this|it|these|directly))*[^\w`]*$"
    r"|^\W*(?:never|do not|don['’]?t) (?:use|run) (?:this|it)\b|^\s*[❌🚫⛔]"
)
