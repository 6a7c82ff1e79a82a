from ..keeper import Keeper


class Coordination(Keeper):
    pass
