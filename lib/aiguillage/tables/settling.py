"""Writes in tables.yaml how a family of exports goes together."""

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.tables.catalog import Tables
from aiguillage.tables.exports import RULES_FILE, USES, Family, Use, layout, parse_rules
from aiguillage.tables.table import matching_names
from aiguillage.theme import Theme
from aiguillage.theme.yaml_editing import as_yaml, editable


def settle(theme: Theme, family: Family, use: Use, name: str | None = None) -> str:
    """Record the user's word, for these files and for those to come. Gives the rule's name."""
    if use not in USES:
        raise AiguillageError("'{use}' is no way to use exports. {hint}", use=use, hint=did_you_mean(use, USES))
    text, tables = theme.read(RULES_FILE), Tables(theme)
    rules, data = parse_rules(text or ""), editable(text or "", text_keys=True) or {}
    written, own = data.setdefault("exports", {}), family.tables
    is_refusal = bool(family.rule) and not family.use and use == "separate"  # the rule that they nearly fit stays
    rule = "" if is_refusal else family.rule
    name = (name or "").strip() or (own[-1].name if is_refusal else family.name)
    others = set(tables.names()) - {
        family.name if family.use or family.rule else "",
        *(it.name for it in family.tables),
    }
    if name in rules.exports.keys() - {rule} or (use != "separate" and matching_names(name, others)):
        raise AiguillageError(
            "{rules_file} already has a table named '{name}'. Choose another name.", rules_file=RULES_FILE, name=name
        )
    if name != rule:
        written[name] = written.pop(rule) if rule else {"use": use, "columns": own[-1].columns}
    entry = written[name]
    entry["use"] = use
    for table in own:
        if layout(table.schema) not in (layout(map(str, it)) for it in [entry["columns"], *entry.get("also", ())]):
            entry.setdefault("also", []).append(table.columns)
    # The notes take the table's name, or they would go with the file that they were written on.
    names = [family.name, *(table.name for table in reversed(family.tables))]
    noted = next(filter(None, map(tables.notes_key, names)), None)
    if noted and use != "separate" and name not in rules.tables:
        data["tables"][name] = data["tables"].pop(noted)
    theme.save(RULES_FILE, as_yaml(data), note=f"exports of {name}", expected=text)
    return name
