from ..keeper import Keeper


class Background(Keeper):
    pass
