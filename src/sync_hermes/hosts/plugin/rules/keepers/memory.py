from ..keeper import Keeper


class Memory(Keeper):
    pass
