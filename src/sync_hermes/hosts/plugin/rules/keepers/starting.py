from ..keeper import Keeper
from ..places import Places


class Starting(Keeper):
    def __init__(self, places: Places) -> None:
        self._places = places
