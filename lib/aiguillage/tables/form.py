"""What is left for the model to decide about a linked question, and a schema that offers it nothing else."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aiguillage.language.text import shorten
from aiguillage.language.words import ARTICLES, PREPOSITIONS
from aiguillage.tables.database import fetch, literal
from aiguillage.tables.joins import ORDER_FIELD, Field, Join
from aiguillage.tables.linking import NAMED, Filter, Link
from aiguillage.tables.rows import row_name
from aiguillage.tables.statement import period_sql
from aiguillage.tables.wording import NEGATIONS

NOTHING, OTHER = "none", "other"
SQL_SCHEMA = {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}
_MOST_OWN, _MOST_JOINED = 10, 6
_MOST_SELECTED = 4
_SIGNS = ("=", ">", ">=", "<", "<=")
_SHOWN_CHARACTERS = 24
_FEW_CATEGORIES = 5


@dataclass(frozen=True)
class Form:
    link: Link

    @cached_property
    def fields(self) -> list[Field]:
        """However wide the view, the few that the question names, and those that questions most often need."""
        link = self.link
        filtered = {one.field for one in link.filters}

        def use(field: Field) -> float:
            named = max(link.fields[field].values(), default=0)
            is_label = field.column == row_name(field.table) and len(field.joins) < 2
            # A word that nothing accounts for may be any figure of a row that the question names.
            of_a_named_row = bool(link.unread) and any(one.field.join == field.join for one in link.filters)
            is_measure = field.column.role == "measure" and (not field.join or of_a_named_row)
            return named + (field in filtered) + 0.4 * is_label + 0.3 * is_measure + 0.5 * (field == link.dated_by)

        ranked = sorted(link.fields, key=use, reverse=True)
        own = [field for field in ranked if not field.join][:_MOST_OWN]
        joined = [field for field in ranked if field.join and use(field) >= 0.3][:_MOST_JOINED]
        return [field for field in link.fields if field in own or field in joined or field in filtered]

    @cached_property
    def applied(self) -> list[Filter]:
        """The filters that leave nothing to decide: sure, alone for their words and their field, and not negated."""
        required = [one for one in self.link.filters if one.required]
        if self.link.says(NEGATIONS) or self.link.compares:
            return []
        rivals = {one: [it for it in required if it.at & one.at or it.field == one.field] for one in required}
        return [one for one in required if len(rivals[one]) == 1 and not one.may_deny]

    @property
    def may_fit(self) -> bool:
        """The form cannot compare rows, nor say which are missing, as a negation with no value to bear on asks."""
        link = self.link
        return not link.compares and (bool(link.filters or link.figures) or not link.says(NEGATIONS))

    @cached_property
    def spans(self) -> list[str]:
        """With several periods, the model is told how each is written."""
        field, periods = self.link.dated_by, self.link.periods
        return [period_sql(field.name, field, period) for period in periods] if field and len(periods) > 1 else []

    def table_text(self) -> str:
        """The fields, each with its value in a row that the question names."""
        link, names = self.link, [field.name for field in self.fields]
        names = names if link.dated_by and link.dated_by.is_date else [ORDER_FIELD, *names]
        likeness = " + ".join(f"if({one.sql}, {one.strength:.2f}, 0)" for one in link.filters)
        rows = f"({link.view.sql(names)}) ORDER BY {f'{likeness} DESC,' if likeness else ''} {ORDER_FIELD} LIMIT 1"
        sample = dict(
            zip(names, fetch(link.view.tables, f"SELECT {', '.join(names)} FROM {rows}").rows[0], strict=True)
        )
        # A model filters on any status or category that it is shown.
        sample |= {field.name: None for field in self.fields if _is_category(field)}
        # Only a question that names a joined table itself may be about those of its rows that nothing refers to.
        named = (it for it in self.fields if max(link.mentions[it.table].table.values(), default=0) >= NAMED)
        joins = dict.fromkeys(field.joins[0] for field in named if field.join and not self.applied)
        cells = ", ".join(f"{name} {_example(cell)}".strip() for name, cell in sample.items())
        return f"{link.view.name}({cells})" + "".join(map(self._other_table, joins))

    def conditions_text(self) -> str:
        maybe = [f"{one.short} ({one.words})" for one in self.link.filters if one not in self.applied]
        lines = {"Applied": [one.short for one in self.applied], "Maybe": [*maybe, *self.spans]}
        return "\n".join(f"{label}: {'; '.join(items)}" for label, items in lines.items() if items)

    def schema(self, *, or_other: bool = True) -> dict[str, Any]:
        dated = self.link.dated_by
        units = ("month", "year", "quarter", "week", "dayname") if dated and dated.is_date else ()
        plain = [field.name for field in self.fields] + [f"{unit}({dated.name})" for unit in units if dated]
        numbers = [field for field in self.fields if field.is_number and field.column.role != "identifier"]
        ordered = [field.name for field in self.fields if field in numbers or field.is_date]
        # A joined figure comes again with each row that refers to it, so it has no sum.
        computed = ["count(*)", *(f"{how}({it.name})" for it in numbers if not it.join for how in ("sum", "avg"))]
        computed += [f"{function}({name})" for name in ordered for function in ("min", "max")]
        computed += [f"count(distinct {field.name})" for field in self.fields]
        counts = [int(figure) for figure in self.link.figures if figure == int(figure) and figure > 1]
        properties = {
            "select": _some_of([*plain, *computed, NOTHING, *[OTHER] * or_other], _MOST_SELECTED) | {"minItems": 1},
            **({"where": _some_of(list(self.conditions), 5)} if self.conditions else {}),
            "order_by": {"enum": [f"{it} {way}" for it in (*plain, *computed, ORDER_FIELD) for way in ("desc", "asc")]},
            "limit": {"enum": [1, *counts]},
        }
        required = ["select", *["order_by"] * self.link.ranks]
        return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

    @cached_property
    def conditions(self) -> dict[str, str]:
        """As the model writes them, and as they run. Some go without saying: opposites, figures, unknown names."""
        link, words = self.link, self.link.asking.words
        offered = {one.short: one.sql for one in link.filters}
        # A word that nothing accounts for may deny the value after it: "excl cancelled".
        for one in (one for one in link.filters if one not in self.applied or min(one.at) - 1 in link.unread):
            offered[_short_opposite(one)] = opposite(one)
        numbers = [field.name for field in self.fields if field.is_number]
        tests = [f"{name} {sign} {figure:f}" for name in numbers for figure in link.figures for sign in _SIGNS]
        texts = [field.name for field in self.fields if field.column.kind == "text"]
        brought_in = [at for at in link.unread if at and words[at - 1].plain in PREPOSITIONS | ARTICLES - {"the", "a"}]
        tests += [f"{name} = {literal(words[at].typed)}" for name in texts for at in brought_in[:3]]
        return offered | {test: test for test in (*self.spans, *tests)}

    def as_asked(self, one: Filter) -> str:
        """For one that the model left out: "not counting cancellations". Before a name or a code, "no" is a number."""
        is_denied = _is_category(one.field) and self.link.follows_a_negation(one)
        return _short_opposite(one) if is_denied else one.short

    def _other_table(self, join: Join) -> str:
        view = self.link.views[join.table.name]
        own = [field for field in view.fields.values() if not field.join]
        shown = [it.name for it in own if it.column in (join.key, row_name(join.table))]
        return f"\n{join.by.name} refers to {view.name}({', '.join(shown)})"


def opposite(one: Filter) -> str:
    """An empty cell is not that value either."""
    return f"({one.sql}) IS NOT TRUE"


def _short_opposite(one: Filter) -> str:
    name, sign, values = one.short.split(" ", 2)
    return f"{name} {'!=' if sign == '=' else f'NOT {sign}'} {values}"


def _is_category(field: Field) -> bool:
    variety = field.table.variety[field.column.name]
    return field.column.kind == "text" and variety <= _FEW_CATEGORIES and 2 * variety < field.table.size


def _example(cell: object) -> str:
    return "" if cell is None else literal(shorten(cell, _SHOWN_CHARACTERS) if isinstance(cell, str) else cell)


def _some_of(choices: list[str], most: int) -> dict[str, Any]:
    return {"type": "array", "items": {"enum": choices}, "maxItems": most}
