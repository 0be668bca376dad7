"""A random table, laid out at random, gives the clean table's totals or names the doubt."""

import random
from collections import Counter
from itertools import groupby

import pytest
from sheets import read

NAMES = [first + second for first in ("Al", "Bir", "Ced", "Dam", "El", "Fir") for second in ("der", "ch", "ar", "son")]
SEEDS = range(120)


def clean_rows(chance):
    """Round figures make sums hold by chance."""
    step = chance.choice([0.01, 1, 10, 50])
    least = chance.choice([1, 1, 1, -5])
    regions, sites = (
        chance.sample(["North", "South", "East", "West"], chance.randint(2, 4)),
        iter(chance.sample(NAMES, 20)),
    )
    figures = [n for n in range(least, 9000 if step < 1 else 30) if n]
    return [
        (region, next(sites), round(step * chance.choice(figures), 2))
        for position, region in enumerate(regions)
        for _ in range(chance.randint(1 if position > 1 else 2, 5))
    ]


def in_groups(rows, chance):
    style = chance.choice(["repeated", "unrepeated", "outline", "compact", "indented"])
    place = "above" if style == "indented" else chance.choice(["above", "below", "none"])
    is_narrow = style in ("compact", "indented")
    label = "{}" if place == "above" else chance.choice(["{}", "Total {}", "{} Total", "Sous-total", "Zwischen", ""])
    lines = []
    for region, members in groupby(rows, key=lambda row: row[0]):
        members = list(members)
        subtotal = [label.format(region), *[""] * (not is_narrow), round(sum(row[2] for row in members), 2)]
        lines += [subtotal] if place == "above" else [[region, "", ""]] if style == "outline" else []
        for position, (_, site, amount) in enumerate(members):
            is_said = style == "repeated" or (style == "unrepeated" and not position)
            lines.append(
                ["  " * (style == "indented") + site, amount] if is_narrow else [region * is_said, site, amount]
            )
        lines += [subtotal] * (place == "below") + [[]] * (chance.random() < 0.15)
    if chance.random() < 0.6:
        grand = chance.choice(["Total", "Grand Total", "", "Gesamt"])
        lines.append([grand, *[""] * (not is_narrow), round(sum(row[2] for row in rows), 2)])
    knows_regions = not is_narrow or place == "above" or (place == "below" and "{}" in label)
    return [["Region", "Site", "Amount"][is_narrow:], *lines], knows_regions


def as_statement(rows, chance):
    opening, closing = chance.choice([("Solde initial", "Solde final"), ("Anfang Konto", "Ende Konto")])
    start = chance.randint(1, 40) * 50
    end = round(start + sum(row[2] for row in rows) - 35, 2)
    movements = [[site, "", amount] for _, site, amount in rows]
    return [["Label", "Debit", "Amount"], [opening, "", start], ["Fee", 35, ""], *movements, [closing, "", end]], False


def among_others(lines, chance):
    other = [["Item", "Cost"], *([name, chance.randint(1, 999)] for name in chance.sample(NAMES, chance.randint(2, 6)))]
    width, way = len(lines[0]), chance.choice(["alone", "notes", "beside", "under", "above"])
    if way == "notes":
        return [["Sales report"], ["Exported:", "2026-01-05"], [], *lines, [], ["Source: the accounts"]]
    if way == "beside":
        height = max(len(lines), len(other))
        left, right = ([*part, *[[]] * (height - len(part))] for part in (lines, other))
        return [[*one, *[""] * (width + 1 - len(one)), *two] for one, two in zip(left, right, strict=True)]
    return {"alone": lines, "under": [*lines, [], ["Costs"], *other], "above": [*other, [], *lines]}[way]


def sums(rows):
    found = Counter()
    for region, *_, amount in rows:
        found[region] += amount or 0
    return {region: round(amount, 2) for region, amount in found.items()}


def table_of(lines):
    tables = read(" / ".join(",".join(map(str, line)) for line in lines))
    return next(table for table in tables if "Amount" in table.schema)


@pytest.mark.parametrize("lay_out", [in_groups, as_statement])
def test_any_layout_gives_the_clean_totals_or_names_the_doubt(lay_out):
    right = 0
    for seed in range(600) if lay_out is in_groups else SEEDS:
        chance = random.Random(seed)
        rows = clean_rows(chance)
        lines, knows_regions = lay_out(rows, chance)
        table = table_of(among_others(lines, chance))
        found = sums(list(row.values()) for row in table.rows)
        is_right = (
            found == sums(rows) if knows_regions else sum(found.values()) == pytest.approx(sum(sums(rows).values()))
        )
        assert is_right or table.doubts, (seed, lines)
        right += is_right
    assert right > 0.95 * (seed + 1)


def test_a_plain_table_loses_no_row_in_silence_and_is_seldom_doubted():
    lost = doubted = 0
    for seed in range(600):
        rows = [row[seed % 2 :] for row in clean_rows(random.Random(seed))]
        table = table_of([["Region", "Site", "Amount"][seed % 2 :], *rows])
        assert len(table.rows) == len(rows) or table.doubts, seed
        lost, doubted = lost + (len(table.rows) < len(rows)), doubted + bool(table.doubts)
    assert (lost < 6, doubted < 30) == (True, True), (lost, doubted)
