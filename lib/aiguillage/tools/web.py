"""Web search, Wikipedia and arXiv, as tools. They are off until web_search is switched on."""

from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded


def web_tools(theme: Theme) -> Loaded:
    return Loaded()
