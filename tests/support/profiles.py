"""Reading a profile in a test."""


def signal(profile, name):
    return next(one for one in profile.signals if one.name == name)


def established(profile):
    return [one.name for one in profile.signals if one.established]


def figures(profile):
    """All but what belongs to one read."""
    return profile.model_dump(exclude={"read_id", "precedents", "situation"})
