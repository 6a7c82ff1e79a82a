from ..keeper import Keeper


class Identity(Keeper):
    pass
