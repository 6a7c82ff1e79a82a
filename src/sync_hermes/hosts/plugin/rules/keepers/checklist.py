from ..keeper import Keeper


class Checklist(Keeper):
    pass
