from sync_hermes.access.call import Handler


def handlers() -> list[Handler]:
    return []
