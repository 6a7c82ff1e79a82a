from ..keeper import Keeper


class Credentials(Keeper):
    pass
