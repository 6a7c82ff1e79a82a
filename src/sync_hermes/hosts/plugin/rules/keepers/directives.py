from ..keeper import Keeper


class Directives(Keeper):
    pass
