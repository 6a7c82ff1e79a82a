from ..keeper import Keeper


class HandOff(Keeper):
    pass
