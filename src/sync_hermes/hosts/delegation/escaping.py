"""Makes invisible characters visible in text that a person approves."""

import json


def escape_invisible(value: object) -> str:
    """Escapes every unprintable character, since one could hide or reorder the others."""
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    return "".join(c if c in "\n\t" or c.isprintable() else ascii(c)[1:-1] for c in text)
