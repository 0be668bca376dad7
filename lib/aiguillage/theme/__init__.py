"""A theme is a folder: settings, documents, tables, plans, prompts and tools, each optional."""

from aiguillage.theme.catalog import create_theme, list_themes, load_theme
from aiguillage.theme.folder import Theme

__all__ = ["Theme", "create_theme", "list_themes", "load_theme"]
