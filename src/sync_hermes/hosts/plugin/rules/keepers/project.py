from ..keeper import Keeper


class Project(Keeper):
    pass
