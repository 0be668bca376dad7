"""What a result must say beside its rows: what was left out or assumed, and what another reading would give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sqlglot import exp

from aiguillage.tables.apart import Mixed
from aiguillage.tables.coverage import perhaps_missing
from aiguillage.tables.results import count_of, left_out
from aiguillage.tables.second_readings import second_readings
from aiguillage.tables.statement import Statement
from aiguillage.tables.table import Table


def remarks_on(
    asked: Statement,
    apart: Statement,
    mixed: list[Mixed],
    worded: Callable[[Statement], list[str]],
    say: Callable[..., str],
) -> list[str]:
    """`apart` and `mixed` come from `kept_apart`. `worded` gives each row of a result, and `say` a figure."""

    def count(reading: Table) -> int:
        matched = count_of(replace(apart, reread=(reading,)))
        return int(reading.fetch("count(*)").rows[0][0] or 0) if matched is None else matched

    remarks = [*perhaps_missing(asked), *(it for table in apart.tables for it in table.remarks), *left_out(asked)]
    remarks += (it.column.note or it.column.doubt for it in [*apart.fields, apart.dated_by] if it)
    for table in apart.tables:
        remarks += second_readings(table, lambda reading: worded(replace(apart, reread=(reading,))), count)
    is_one_sum = not asked.tree.args.get("group") and not asked.tree.find(exp.Avg, exp.Median, exp.Mul)
    for one in mixed:
        remarks += one.remarks(partial(say, unit=one.figures.unit), with_net=is_one_sum and len(mixed) == 1)
    return list(dict.fromkeys(filter(None, remarks)))
