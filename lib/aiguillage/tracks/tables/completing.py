"""Adds to a query what it plainly lacks. Each addition shows in the reading under the answer."""

from sqlglot import exp

from aiguillage.language.question_forms import read_form
from aiguillage.language.text import fold
from aiguillage.tables.conditions import one_of
from aiguillage.tables.database import fetch
from aiguillage.tables.expressions import keys_of
from aiguillage.tables.joins import Field
from aiguillage.tables.mentions import NAMED
from aiguillage.tables.rows import row_name
from aiguillage.tables.statement import conjuncts
from aiguillage.tables.wording import HOW_MUCH, MEANS, MOST_OF, WHICH_ONE, WHO, asks_for_a_total, ranking_end
from aiguillage.tracks.tables.draft import Draft

_CLAUSES = ("group", "order", "limit", "distinct")


def complete(draft: Draft, *, second_reading: bool = False) -> None:
    _add_usual_filters(draft)
    for query in list(draft.tree.find_all(exp.Select)):
        _add_grouping(query)
    if isinstance(draft.tree, exp.Select):
        _filter_in_where(draft.tree)
        _total_the_key(draft, draft.tree)
        _add_up(draft, draft.tree)
        _count_the_kinds(draft, draft.tree)
        _rank_by_order(draft.tree)
        _rank_totals(draft, draft.tree, in_doubt=second_reading)
        _name_the_row(draft, draft.tree)
        _name_the_codes(draft, draft.tree)
        _count_rows_once(draft, draft.tree)


def _filter_in_where(query: exp.Select) -> None:
    only = query.selects[0].unalias()
    if len(query.selects) == 1 and isinstance(only, exp.Filter) and not query.args.get("group"):
        query.where(only.expression.this, copy=False).select(only.this, append=False, copy=False)


def _total_the_key(draft: Draft, query: exp.Select) -> None:
    """Groups that are ranked by a column of figures are ranked by its total."""
    group, order = query.args.get("group"), query.args.get("order")
    for key in order.expressions if group and order and not query.find(exp.AggFunc) else ():
        if _is_a_measure(draft.field_of(key.this)) and key.this not in keys_of(query):
            total = exp.Sum(this=key.this.copy())
            for value in [key.this, *(it for it in query.selects if it == key.this)]:
                value.replace(total.copy())


def _count_rows_once(draft: Draft, query: exp.Select) -> None:
    """A table by period repeats each row for every period, which only a question on the periods should count."""
    link, count = draft.link, query.selects[0].unalias()
    own = [field for field in link.fields if not field.join]
    if not (link.view.table.turned and isinstance(count, exp.Count) and count.this and count.this.is_star):
        return
    period = own[-sum(map(_is_a_measure, own)) - 1]
    for name in (it for it in own if it.column == row_name(link.view.table)):
        if max(link.fields[period].values(), default=0) < NAMED:
            count.set("this", exp.Distinct(expressions=[exp.column(name.name)]))


def _name_the_codes(draft: Draft, query: exp.Select) -> None:
    """Gives a name beside each key to another table: people know a supplier by its name."""
    selected = [draft.field_of(value.unalias()) for value in query.selects]
    for name in (it for it in draft.link.fields if it.join and it.join.by in selected and it not in selected):
        if name.column == row_name(name.table) and query.args.get("limit"):
            query.select(name.name, copy=False)
            if query.args.get("group"):
                query.group_by(name.name, copy=False)


def _add_up(draft: Draft, query: exp.Select) -> None:
    """Asked for a mean, a total, or "how much?" of dated rows, a model may list the figures."""
    link, field = draft.link, draft.field_of(query.selects[0].unalias())
    if len(query.selects) > 1 or any(map(query.args.get, ("group", "limit"))) or not _is_a_measure(field):
        return
    adds_up = asks_for_a_total(link.asking.text) or (link.dated_by and link.says(HOW_MUCH))
    adds_up = adds_up or (link.dated_by and link.dated_by.is_date and link.has_rows_in_period)
    if (function := exp.Avg if link.says(MEANS) else exp.Sum if adds_up else None) and _has_several_rows(draft):
        query.select(function(this=query.selects[0].unalias()), append=False, copy=False).set("order", None)


def _count_the_kinds(draft: Draft, query: exp.Select) -> None:
    """Asked how many different ones there are, a model may list them."""
    link, field = draft.link, draft.field_of(query.selects[0].unalias())
    is_a_list = query.args.get("distinct") and len(query.selects) == 1 and not query.args.get("limit")
    counts = "count" in read_form(link.asking.text, link.asking.language).kinds
    if counts and is_a_list and field and not field.is_number:
        query.select(f"count(DISTINCT {field.name})", append=False, copy=False)
        query.set("distinct", None)
        query.set("order", None)


def _rank_by_order(query: exp.Select) -> None:
    """Writes `x = (SELECT max(x) …)` as an order, when the inner query has no conditions but the outer's."""
    tests = list(conjuncts(query.args.get("where")))
    for test in (it for it in tests if isinstance(it, exp.EQ) and isinstance(it.expression, exp.Subquery)):
        inner, others = test.expression.this, [it for it in tests if it is not test]
        end, has_one_source = inner.selects[0], inner.args.get("from_") == query.args.get("from_")
        is_the_end = isinstance(end, exp.Max | exp.Min) and end.this == test.this and has_one_source
        if is_the_end and list(conjuncts(inner.args.get("where"))) == others and not any(map(query.args.get, _CLAUSES)):
            query.set("where", exp.Where(this=exp.and_(*others)) if others else None)
            query.order_by(exp.Ordered(this=test.this, desc=isinstance(end, exp.Max)), copy=False).limit(1, copy=False)


def _rank_totals(draft: Draft, query: exp.Select, *, in_doubt: bool) -> None:
    """Where a name comes in many rows, "the most" ranks its totals, and "the largest invoice" the rows."""
    link, order = draft.link, query.args.get("order")
    key = order.expressions[0].this if order and query.args.get("limit") and not query.find(exp.AggFunc) else None
    if not (key and _is_a_measure(measure := draft.field_of(key)) and measure):
        return
    labels = [value.unalias() for value in query.selects if value.unalias() != key]
    if not (
        labels
        and all(_comes_often(it, label, link.view.table.size) for label in labels for it in draft.fields_in(label))
    ):
        return
    words = link.asking.words
    after = [at for at in range(1, len(words)) if words[at - 1].plain in ("most", "least")]
    is_of_totals = MOST_OF.search(fold(link.asking.text)) or any(
        link.fields[measure].get(at, 0) >= NAMED for at in after
    )
    if not link.dated_by:  # a town's largest school is as likely to be meant as all its pupils
        if not is_of_totals:
            return
        is_of_totals = asks_for_a_total(link.asking.text)
    end = ranking_end(link.asking.text)
    ranked = [at for at, word in enumerate(words) if word.start >= end > 0][:2]
    names_a_row = link.dated_by and any(link.names.get(at, 0) >= NAMED for at in ranked)
    draft.has_two_readings = not (is_of_totals or names_a_row)
    if is_of_totals or (draft.has_two_readings and in_doubt):
        query.select(*labels, append=False, copy=False).group_by(*(it.copy() for it in labels), copy=False)
        key.replace(exp.Sum(this=key.copy()))


def _name_the_row(draft: Draft, query: exp.Select) -> None:
    """Gives the largest figure with the name of its row, which is often what was asked for."""
    link, table, end = draft.link, draft.link.view.table, query.selects[0].unalias()
    figure = end.this if isinstance(end, exp.Max | exp.Min) else end if query.args.get("limit") else None
    if len(query.selects) > 1 or query.args.get("group") or link.says(HOW_MUCH | (WHO - WHICH_ONE)):
        return
    own = (it for it in link.fields if not it.join and it.column == row_name(table))
    for name in (it for it in own if table.variety[it.column.name] > 0.75 * table.size):
        if _is_a_measure(draft.field_of(figure)):
            query.select(name.name, end, append=False, copy=False)
            _add_grouping(query)


def _comes_often(field: Field, label: exp.Expr, rows: int) -> bool:
    is_a_part_of_a_date = field.is_date and not isinstance(label, exp.Column)
    return is_a_part_of_a_date or (not field.is_date and 3 * field.table.variety[field.column.name] < rows)


def _is_a_measure(field: Field | None) -> bool:
    return bool(field and field.is_number and field.column.role == "measure" and not field.join)


def _has_several_rows(draft: Draft) -> bool:
    statement = draft.statement()
    return len(fetch(statement.tables, statement.sql(), 2).rows) > 1


def _add_usual_filters(draft: Draft) -> None:
    """The owner's filter holds unless the query tests or groups by that column itself."""
    view = draft.link.view
    for field in (it for it in view.fields.values() if not it.join and it not in draft.fields_in(draft.tree)):
        if cells := view.table.usually.get(field.column.name):
            draft.require(one_of(field.name, cells))


def _add_grouping(query: exp.Select) -> None:
    """Reads a name beside an aggregate as SQLite does, in whose dialect models often write."""
    tests = list(conjuncts(query.args.get("where")))
    if of_groups := [it for it in tests if _aggregates(it, query)]:
        query.set("where", None)
        query.where(*(it for it in tests if it not in of_groups), copy=False).having(*of_groups, copy=False)
    order = query.args.get("order")
    keys = [key.this for key in order.expressions] if order else []
    values = [value.unalias() for value in query.selects]
    computed = [it for it in [*values, *keys, *of_groups] if _aggregates(it, query)]
    plain = [it for it in values if it.find(exp.Column) and not _aggregates(it, query) and not it.find(exp.Select)]
    if query.args.get("group") or not (plain and computed):
        return
    if len(computed) == 1 and isinstance(end := computed[0], exp.Max | exp.Min) and not order:
        query.order_by(exp.Ordered(this=end.this.copy(), desc=isinstance(end, exp.Max)), copy=False)
        query.limit(1, copy=False)
        end.replace(end.this)
    else:
        query.group_by(*(it.copy() for it in plain), copy=False)


def _aggregates(value: exp.Expr, query: exp.Select) -> bool:
    return any(it.find_ancestor(exp.Select, exp.Window) is query for it in value.find_all(exp.AggFunc))
