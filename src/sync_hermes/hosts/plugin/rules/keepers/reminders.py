from ..keeper import Keeper


class Reminders(Keeper):
    pass
