"""The answer to "what tools do you have?", from the registry."""

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.system.catalogues import catalogue
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

_GROUPS = [
    (("general", "theme"), msg("Function tools")),
    (("documents", "tables"), msg("Query tools")),
    (("service", "mcp", "web"), msg("Services")),
    (("plan",), msg("Plans")),
]
# The model reads the English descriptions. A theme's own tools are listed in their author's words.
_IN_FRENCH = {
    "calcul_tool": "Calcule une expression arithmétique.",
    "tva_tool": "Calcule la TVA, le montant HT et le montant TTC.",
    "stats_tool": "Donne les statistiques descriptives d'une série et sa tendance.",
    "alerte_stats_tool": "Dit si la dernière valeur d'une série s'écarte trop de la tendance.",
    "stats_alert_tool": "Trouve les valeurs d'une série qui s'écartent trop de la tendance.",
    "rag_search": "Cherche des passages dans les documents.",
    "table_tool": "Filtre, trie et résume les tableaux.",
}


def tool_list(toolbox: Toolbox, language: Language) -> str:
    offered = [tool for tool in toolbox.offered() if not toolbox.has_nothing_to_read(tool.name)]
    say, sections = catalogue(language).say, []
    for origins, title in _GROUPS:
        if lines := [_line(toolbox, tool, language) for tool in offered if tool.origin in origins]:
            sections.append("\n".join([f"**{say(title)}**", "", *lines]))
    return "\n\n".join(sections) or say("None.")


def _line(toolbox: Toolbox, tool: Tool, language: Language) -> str:
    description = " ".join(tool.description.split())
    asks = f" *({catalogue(language).say('with your approval')})*" if tool.approval == "ask" else ""
    if language == "en":
        return f"- `{tool.name}`: {description}{asks}"
    reworded = tool.name in toolbox.config.tools and toolbox.config.tools[tool.name].description
    return f"- `{tool.name}` : {description if reworded else _IN_FRENCH.get(tool.name, description)}{asks}"
