from ..keeper import Keeper


class Pinned(Keeper):
    pass
