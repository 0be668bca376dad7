"""Whether a query on a table made from documents would leave out a file that is unread, or a cell that is unsure."""

from sqlglot import exp

from aiguillage.errors import Incomplete
from aiguillage.messages import msg
from aiguillage.tables.database import fetch
from aiguillage.tables.statement import DIALECT, Statement, period_sql
from aiguillage.tables.table import FILE, SOME_ROWS, UNREAD, some_of


def check_complete(statement: Statement) -> None:
    """Refuses a total, a count or a ranking that one of those may change, and a list that lacks an unread file."""
    lacking = _lacking(statement)
    if unread := [source for source, is_unread in lacking.items() if is_unread]:
        raise Incomplete(
            "The answer would leave out files that are not read ({count}): {files}. Have them read, or leave them out: "
            "on the Documents page under Series, or with `aiguillage tabulate`.",
            count=len(unread),
            files=some_of(unread),
        )
    if lacking and statement.tree.find(exp.AggFunc, exp.Limit, exp.Window):
        raise Incomplete(
            "The answer would leave out files in which a value is not sure ({count}): {files}. Fill in their cells: on "
            "the Documents page under Series, or with `aiguillage tabulate`.",
            count=len(lacking),
            files=some_of(list(lacking)),
        )


def perhaps_missing(statement: Statement) -> list[str]:
    files = list(_lacking(statement))
    return [msg("This may lack what could not be read in: {files}.", files=some_of(files))] if files else []


def _lacking(statement: Statement) -> dict[str, bool]:
    """Gives the files that may change the result, and whether each is unread."""
    # A cell that is only shown is seen to be empty. One that selects, ranks or adds up changes the rest.
    shown = [it.unalias() for it in statement.tree.selects] if _is_row_by_row(statement) else []
    deciding = (it for it in statement.tree.find_all(exp.Column) if all(it is not other for other in shown))
    fields = [field for field in [*map(statement.field, deciding), statement.dated_by] if field]
    joins = [join for field in fields for join in field.joins]
    used = {(field.table.name, field.column.name) for field in [*fields, *(join.by for join in joins)]}
    used |= {(join.table.name, join.key.name) for join in joins}
    lacking = {
        source: UNREAD in gaps
        for table in statement.tables
        for source, gaps in (table.gaps or {}).items()
        if any(gap == SOME_ROWS or (table.name, gap) in used or (gap == UNREAD and shown) for gap in gaps)
    }
    concerned = _files_concerned(statement) if lacking else None
    return {source: is_unread for source, is_unread in lacking.items() if concerned is None or source in concerned}


def _is_row_by_row(statement: Statement) -> bool:
    """With an alias or a position, a clause may rest on a selected column without naming it."""
    tree, order = statement.tree, statement.tree.args.get("order")
    is_indirect = tree.find(exp.Group, exp.Distinct, exp.Alias) or (order and order.find(exp.Literal, exp.Var))
    return statement.is_plain and not is_indirect


def _files_concerned(statement: Statement) -> set[object] | None:
    """Gives the files that the conditions do not rule out: an empty cell rules out nothing. None if it cannot tell."""
    own = statement.view.table.gaps
    is_about_its_files = own is not None and all((it.gaps or {}).keys() <= own.keys() for it in statement.tables)
    if not (is_about_its_files and statement.is_plain and len(list(statement.tree.find_all(exp.Select))) == 1):
        return None
    tests = [test.sql(DIALECT) for test in statement.conditions]
    if statement.period and statement.dated_by:
        tests.append(period_sql(statement.dated_by.name, statement.dated_by, statement.period))

    def files(verdict: str) -> set[object]:
        where = f"({' AND '.join(f'({test})' for test in tests) or 'true'}) IS {verdict}"
        asking = Statement(exp.select(FILE).from_(statement.view.name).where(where, dialect=DIALECT), statement.views)
        return {source for (source,) in fetch(asking.tables, asking.sql()).rows}

    is_of_one = any(_names_one_file(statement, test) for test in statement.conditions)
    return (is_of_one and files("TRUE")) or files("NOT FALSE")


def _names_one_file(statement: Statement, test: exp.Expr) -> bool:
    """Once the invoice with that number is found, no unread one has it."""
    field, given = statement.field(test.find(exp.Column)), [it.name for it in test.find_all(exp.Literal)]
    if not (field and isinstance(test, exp.EQ | exp.In) and len(given) == 1 and field.column.kind == "text"):
        return False
    is_unique = set(field.table.values(field.column).values()) == {1}
    return field.column.name == FILE or (is_unique and any(map(str.isdigit, given[0])))
