"""What is left for the model to decide about a linked question, and a schema that offers it nothing else."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aiguillage.language.text import shorten
from aiguillage.tables.database import fetch, literal
from aiguillage.tables.joins import ORDER_FIELD, Field, Join
from aiguillage.tables.linking import NAMED, Filter, Link
from aiguillage.tables.rows import row_name
from aiguillage.tables.statement import parse_statement, period_sql
from aiguillage.tables.wording import ASKING_WORDS, HOW_MUCH, MEANS, SUMS

NOTHING = "none"
_MOST_OWN, _MOST_JOINED = 10, 6
_MOST_SELECTED = 4
_FUNCTIONS = ("sum", "avg", "min", "max")
_SIGNS = ("=", ">", ">=", "<", "<=")
_SHOWN_CHARACTERS = 24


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
    def conditions(self) -> dict[str, str]:
        """Those that the model is shown: as it reads them, and as they run."""
        link = self.link
        offered = {one.short: one.sql for one in link.filters}
        if len(link.periods) > 1 and link.dated_by:
            spans = (period_sql(link.dated_by.name, link.dated_by, period) for period in link.periods)
            offered |= {span: span for span in spans}
        return offered

    def table_text(self) -> str:
        """The fields, each with its value in a row that the question names."""
        view, names = self.link.view, [field.name for field in self.fields]
        names = names if self.link.dated_by and self.link.dated_by.is_date else [ORDER_FIELD, *names]
        likeness = " + ".join(f"if({one.sql}, {one.strength:.2f}, 0)" for one in self.link.filters)
        rows = f"({view.sql(names)}) ORDER BY {f'{likeness} DESC,' if likeness else ''} {ORDER_FIELD} LIMIT 1"
        sample = fetch(view.tables, f"SELECT {', '.join(names)} FROM {rows}").rows[0]
        cells = (f"{name} {_example(cell)}".strip() for name, cell in zip(names, sample, strict=True))
        # Only a question that names the joined table itself may be about its rows that nothing refers to.
        named = (
            field for field in self.fields if max(self.link.mentions[field.table].table.values(), default=0) >= NAMED
        )
        joins = dict.fromkeys(field.joins[0] for field in named if field.join and not self.link.filters)
        return f"{view.name}({', '.join(cells)})" + "".join(map(self._other_table, joins))

    def _other_table(self, join: Join) -> str:
        view = self.link.views[join.table.name]
        own = [field for field in view.fields.values() if not field.join]
        shown = [it.name for it in own if it.column in (join.key, row_name(join.table))]
        return f"\n{join.by.name} refers to {view.name}({', '.join(shown)})"

    def schema(self, *, form: bool = True, sql: bool = True) -> dict[str, Any]:
        groups = [field.name for field in self.fields] + self._calendar
        measures = [field.name for field in self.fields if field.is_number and field.column.role != "identifier"]
        dates = [field.name for field in self.fields if field.is_date]
        # A joined figure comes again with each row that refers to it, so it has no sum.
        summable = [name for name in measures if not self.link.view.fields[name].join]
        computed = ["count(*)", *(f"{function}({name})" for name in summable for function in ("sum", "avg"))]
        computed += [f"{function}({name})" for name in (*measures, *dates) for function in ("min", "max")]
        computed += [f"count(distinct {field.name})" for field in self.fields]
        orders = [f"{value} {way}" for value in (*groups, *computed, ORDER_FIELD) for way in ("desc", "asc")]
        counts = [int(figure) for figure in self.link.figures if figure == int(figure) and figure > 1]
        where = [*self.all_conditions]
        properties = {
            "select": _some_of([*groups, *computed, NOTHING], _MOST_SELECTED) | {"minItems": 1},
            **({"where": _some_of(where, 5)} if where else {}),
            "group_by": {"enum": groups},
            "order_by": {"enum": orders},
            "limit": {"enum": [1, *counts]},
        }
        forms = [_object(properties, "select")] if form else []
        forms += [_object({"sql": {"type": "string"}}, "sql")] if sql else []
        return {"anyOf": forms} if len(forms) > 1 else forms[0]

    @cached_property
    def all_conditions(self) -> dict[str, str]:
        """With those that go without saying: the opposites, the figures, and the words that no cell has."""
        link, offered = self.link, dict(self.conditions)
        for one in link.filters:
            opposite = re.sub(
                r" (=|IN|LIKE) ", lambda it: " != " if it[1] == "=" else f" NOT{it[0]}", one.short, count=1
            )
            offered[opposite] = f"({one.sql}) IS NOT TRUE"
        numbers = [field.name for field in self.fields if field.is_number]
        tests = [f"{name} {sign} {figure:f}" for name in numbers for figure in link.figures for sign in _SIGNS]
        texts = [field.name for field in self.fields if field.column.kind == "text"]
        tests += [f"{name} = {literal(link.asking.words[at].typed)}" for name in texts for at in link.unread[:4]]
        return offered | {test: test for test in tests}

    def sql_of(self, reply: Mapping[str, Any]) -> str | None:
        """None if the model finds that the table does not tell."""
        if "sql" in reply:
            return str(reply["sql"])
        selected = list(dict.fromkeys(reply["select"]))
        if NOTHING in selected or len(selected) < len(reply["select"]):  # it sought a column that is not there
            return None
        order, limit, where = reply.get("order_by", ""), reply.get("limit"), self._where(reply.get("where", ()))
        if len(selected) == 1 and not order and self._means_its_total(selected[0], where):
            selected = [f"sum({selected[0]})"]
        key = order.rpartition(" ")[0]
        plain = [value for value in selected if not _is_aggregate(value)]
        extreme = next((re.fullmatch(r"(min|max)\((\w+)\)", value) for value in selected if value not in plain), None)
        groups = list(dict.fromkeys([*([reply["group_by"]] if "group_by" in reply else []), *plain]))
        if extreme and plain and len(selected) == len(plain) + 1 and "group_by" not in reply:  # the row that holds it
            selected, groups = [*plain, extreme[2]], []
            order, limit = f"{extreme[2]} {'desc' if extreme[1] == 'max' else 'asc'}", 1
        elif plain == selected and not _is_aggregate(key):
            groups = []
        else:
            selected = selected if plain else [*groups, *selected]
            order = order if _is_aggregate(key) or key in groups else self._aggregated(order, selected)
        # Asked for Halbrook's discount, it gives Halbrook's name too.
        given = {
            one.field.name for one in self.link.filters if one.sql in where.split(" AND ") and len(one.values) == 1
        }
        clauses = {
            "SELECT": ", ".join([value for value in selected if value not in given] or selected),
            "FROM": self.link.view.name,
            "WHERE": where,
            "GROUP BY": ", ".join(groups if set(groups) - given or set(selected) <= given else ()),
            "ORDER BY": order if groups or plain else "",
            "LIMIT": str(limit or "") if groups or (plain and order) else "",
        }
        return " ".join(f"{keyword} {clause}" for keyword, clause in clauses.items() if clause)

    def without_the_model(self) -> str | None:
        """The query, when the question is a total or a mean of one column, and not a word of it is left to read."""
        link = self.link
        words, required = link.asking.words, [one for one in link.filters if one.required]
        spelled = {at for at, strength in link.names.items() if strength >= NAMED} - link.asking.taken
        read = spelled.union(link.asking.taken, *(one.at for one in required))
        rest = {word.plain for at, word in enumerate(words) if at not in read} - ASKING_WORDS
        function = "sum" if rest and rest <= SUMS else "avg" if rest and rest <= MEANS else None
        table_words = link.mentions[link.view.table].table
        named = {it: {at for at in spelled if link.fields[it].get(at, 0) >= NAMED} for it in link.fields}
        measures = [it for it in named if named[it] and it.is_number and it.column.role == "measure" and not it.join]
        if not function or len(measures) != 1 or link.figures or len(link.periods) > 1 or required != link.filters:
            return None
        # Any other column named must be one that a value is given for: else it may be what to group by.
        accounted = named[measures[0]].union(table_words, *(named[one.field] for one in required))
        apart = all(one is other or not one.at & other.at for one in required for other in required)
        if spelled - accounted or not apart or len({one.field for one in required}) < len(required):
            return None
        return self.sql_of({"select": [f"{function}({measures[0].name})"]})

    def _means_its_total(self, name: str, where: str) -> bool:
        """To "how much?", on dated rows, a model may list the amounts."""
        link, field = self.link, self.link.view.fields.get(name)
        words = {word.plain for at, word in enumerate(link.asking.words) if link.names.get(at, 0) < NAMED}
        asked = words & SUMS or (words & HOW_MUCH and link.dated_by)
        if not (asked and field and field.is_number and field.column.role == "measure" and not field.join):
            return False
        statement = parse_statement(f"SELECT count(*) FROM {link.view.name} WHERE {where or 'true'}", link.view, [])
        statement = statement.with_period(link.periods[0], link.dated_by) if len(link.periods) == 1 else statement
        return fetch(statement.tables, statement.sql()).rows != [[1]]

    @property
    def _calendar(self) -> list[str]:
        dated = self.link.dated_by
        units = ("month", "year", "quarter", "week", "dayname") if dated and dated.is_date else ()
        return [f"{unit}({dated.name})" for unit in units if dated]

    @staticmethod
    def _aggregated(order: str, selected: list[str]) -> str:
        """Groups cannot be ordered by a row's value: "amount desc" is by the aggregate of amount."""
        key, _, way = order.rpartition(" ")
        return (
            next((f"{value} {way}" for value in selected if _is_aggregate(value) and key in value), "") if key else ""
        )

    def _where(self, chosen: Any) -> str:
        """What the question surely names is added if the model left it out. Values of one column are alternatives."""
        link, picked = self.link, list(dict.fromkeys(chosen))
        used = [one for one in link.filters if any(_is_on(one, condition, self.all_conditions) for condition in picked)]
        for one in link.filters:
            if one.required and not any(one.at & other.at for other in used):
                used.append(one)
                picked.append(one.short)
        spans = [it for it in self.conditions if all(it != one.short for one in link.filters)]
        picked += spans if not set(spans) & set(picked) else []
        alternatives: dict[str, list[str]] = {}
        for condition in picked:
            either = re.match(r"([\w:]+) (?:=|IN|LIKE|BETWEEN) ", condition)
            alternatives.setdefault(either[1] if either else condition, []).append(self.all_conditions[condition])
        return " AND ".join(
            f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0] for tests in alternatives.values()
        )


def _is_on(one: Filter, condition: str, conditions: Mapping[str, str]) -> bool:
    return conditions[condition] in (one.sql, f"({one.sql}) IS NOT TRUE")


def _is_aggregate(value: str) -> bool:
    return value.partition("(")[0] in ("count", *_FUNCTIONS) and "(" in value


def _example(cell: object) -> str:
    return "" if cell is None else literal(shorten(cell, _SHOWN_CHARACTERS) if isinstance(cell, str) else cell)


def _some_of(choices: list[str], most: int) -> dict[str, Any]:
    return {"type": "array", "items": {"enum": choices}, "maxItems": most}


def _object(properties: dict[str, Any], required: str) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": [required], "additionalProperties": False}
