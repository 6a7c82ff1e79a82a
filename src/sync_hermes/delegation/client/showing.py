import json


def plainly(value: object) -> str:
    """Whoever approves must see each character, also one that would hide or reorder others."""
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    return "".join(c if c in "\n\t" or c.isprintable() else ascii(c)[1:-1] for c in text)
