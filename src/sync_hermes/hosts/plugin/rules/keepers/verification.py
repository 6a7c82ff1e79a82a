from ..keeper import Keeper


class Verification(Keeper):
    pass
