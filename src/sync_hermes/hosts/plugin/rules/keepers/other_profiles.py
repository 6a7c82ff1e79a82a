from ..keeper import Keeper


class OtherProfiles(Keeper):
    pass
