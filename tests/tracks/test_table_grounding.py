"""How code grounds, dates, completes and doubts the queries that a model writes."""

import pytest
from scripted_model import Reply

from aiguillage import ChatEngine

DINNERS = """\
    Date,Venue,Covers,Price,Status,Outdoor
    2025-03-01,Abbey Barn,100,900,Held,yes
    2025-03-05,ABBEY BARN LTD.,60,500,Held,no
    2025-03-15,Corn Hall,40,300,Cancelled,no
    2025-04-22,Corn Hall,20,200,,yes
    2025-04-29,Corn Hall,80,700,Held,no
    2024-04-10,Royal Opera House,10,50,Held,no
"""
FUEL = "Date;Station;Volume (L);Pallets;Cost\n" + "".join(
    f"2025-03-1{day};{station};{10 + day};2;{cost}\n"
    for day, (station, cost) in enumerate([("Arras", 90), *[("Lens", 20)] * 7])
)
BUDGET = "Year;Side;Item;Item label;Amount\n" + "".join(
    f"{year};{side};{code};{label};{amount}\n"
    for year in range(2021, 2025)
    for side, code, label, amount in [
        ("X", 61, "Heating oil", 10),
        ("X", 62, "Motor fuel", 20),
        ("Y", 63, "Parking fines", 70),
    ]
)


@pytest.fixture
def asking(make_theme, model):
    def ask(table, question, *replies, name="dinners.csv", **files):
        model.says(*replies)
        return ChatEngine(make_theme({f"tables/{name}": table, **files})).ask(question)

    return ask


@pytest.mark.parametrize(
    ("question", "query", "value"),
    [
        ("how many covers at Abbey Barn?", "sum(covers) FROM t WHERE venue = 'Abbey Barn'", 160),
        ("how many covers at the opera?", "sum(covers) FROM t WHERE status = 'opera'", 10),
        ("how many covers at the opera?", "sum(covers) FROM t WHERE place = 'opera'", 10),
        ("how many covers at the ROH?", "sum(covers) FROM t WHERE venue = 'ROH'", 10),
        ("how many covers, not counting cancelled?", "sum(covers) FROM t WHERE status != 'cancelled'", 270),
        ("how many outdoor dinners have we had?", "count(*) FROM t WHERE outdoor", 2),
        ("how many dinners were not outdoor?", "count(*) FROM t WHERE outdoor = false", 4),
        ("how many different values of outdoor?", "count(DISTINCT outdoor) FROM t", 2),
        (
            "what share of covers is Corn Hall, in %?",
            "round(100 * sum(covers) FILTER (venue = 'Corn Hall') / sum(covers))",
            45,
        ),
        ("average price we charged at Abbey Barn?", "price FROM t WHERE venue = 'Abbey Barn'", 700),
        ("mean price at Abbey Barn, roughly?", "average(price) FROM t WHERE venue = 'Abbey Barn'", 700),
        ("how many covers at Abbey Barn?", "sum(covrs) FROM t WHERE venue = 'Abbey Barn'", 160),
        ("what % of dinners were outdoor and held?", "60 * count(outdoor AND status = 'held') / count(*) FROM t", 10),
        ("how many different statuses do we use?", "DISTINCT status FROM t WHERE covers > 0 AND status IS NOT NULL", 2),
        (
            "how many more covers at Abbey Barn than Corn Hall?",
            "covers FILTER (venue = 'Abbey Barn') - covers FILTER (venue = 'Corn Hall') FROM t",
            20,
        ),
        ("how much did Corn Hall bring in?", "price FROM t WHERE venue = 'Corn Hall'", 1200),
    ],
)
def test_the_words_of_a_query_are_grounded_in_real_cells(asking, question, query, value):
    assert asking(DINNERS, question, f"SELECT {query};").value == value


@pytest.mark.parametrize(
    ("question", "query", "value"),
    [
        ("how many covers in Q2 2025?", "sum(covers) FROM t WHERE month(date) = 2", 100),
        ("how many covers from jan to march 2025?", "sum(covers) FROM t", 200),
        ("how many covers in 24/25?", "sum(covers) FROM t", 210),
        (
            "how many covers in 2025 on a weekend?",
            "sum(covers) FROM t WHERE year(date) = 2025 AND isodow(date) IN (6, 7)",
            140,
        ),
        ("how many covers did we do in 2024?", "sum(covers) FROM t WHERE year(venue) = 2024", 10),
        (
            "how many covers did we gain between 2024 and 2025?",
            "sum(covers) FILTER (year(date) = 2025) - sum(covers) FILTER (year = 2024) FROM t",
            290,
        ),
        ("how many covers in 2024 or later?", "sum(covers) FROM t WHERE date >= '2024'", 310),
        (
            "how many more covers in March 2025 than in April 2025?",
            "sum(covers) FILTER (date = 'March 2025') - sum(covers) FILTER (date = 'April 2025') FROM t",
            100,
        ),
    ],
)
def test_code_reads_the_periods_and_keeps_every_other_test_on_a_date(asking, question, query, value):
    assert asking(DINNERS, question, f"SELECT {query}").value == value


SCHOOLS = """\
    Name,Kind,Town,Ward,Total pupils,Pupils in ULIS,REP,Region
    Public School,Free Academy,Bruz,1,500,1,0,BRETAGNE
    Dolto,Primary public school,Betton,2,300,2,1,BRETAGNE
    Prévert,Primary public school,Betton,3,290,3,1,BRETAGNE
    Curie,Primary public school,Betton,3,10,4,0,NORMANDIE
    Ferry,Primary public school,Bruz,3,20,5,0,NORMANDIE
    Zay,Free Academy,Bruz,2,30,6,0,NORMANDIE
    Macé,Free Academy,Bruz,2,40,7,0,NORMANDIE
"""


@pytest.mark.parametrize(
    ("question", "query", "value"),
    [
        ("how many kids go to Dolto?", "pupils FROM t WHERE name = 'Dolto'", 300),
        ("how many schools in ward 3?", "count(*) FROM t WHERE ward = 'ward 3'", 3),
        ("how many schools are REP?", "count(*) FROM t WHERE rep = 'REP'", 2),
        ("how many public schools in Betton?", "count(*) FROM t WHERE name = 'public schools' AND town = 'Betton'", 3),
    ],
)
def test_a_column_or_a_cell_is_found_though_the_query_names_it_loosely(asking, question, query, value):
    assert asking(SCHOOLS, question, f"SELECT {query}", name="schools.csv").value == value


def test_a_name_that_the_model_translates_is_a_guess_that_it_must_confirm(asking):
    query = "SELECT sum(total_pupils) FROM t WHERE region = 'BRETAGNE'"
    run = asking(SCHOOLS, "how many pupils in Armorica?", query, "BRETAGNE", name="schools.csv")
    assert run.value == 1090 and "« Armorica » → BRETAGNE" in run.answer


def test_a_category_that_every_sample_drops_comes_as_a_choice(asking):
    run = asking(SCHOOLS, "how many academy pupils have we?", "SELECT sum(total_pupils) FROM t", name="schools.csv")
    assert [choice.value for choice in run.choices] == [570, 1190]


@pytest.mark.parametrize(
    ("question", "query", "towns"),
    [
        ("which town has the most pupils in total?", "ORDER BY total_pupils DESC", ["Betton"]),
        ("which town teaches the most?", "ORDER BY total_pupils DESC", ["Bruz", "Betton"]),
        ("which town teaches the most?", "GROUP BY 1 ORDER BY total_pupils DESC", ["Betton"]),
    ],
)
def test_the_most_may_rank_totals_where_rows_have_no_date(asking, question, query, towns):
    run = asking(SCHOOLS, question, f"SELECT town FROM t {query} LIMIT 1", name="schools.csv")
    assert [it.answer.split(",")[0] for it in run.choices or [run]] == towns


def test_a_date_may_bear_the_hours_of_its_zone(asking):
    permits = "Street,Issued\nAbbey,2024/10/03 00:00:00+00\nAlton,2025/07/15 00:00:00+00\n"
    assert asking(permits, "how many permits in July 2025?", "SELECT count(*) FROM t", name="permits.csv").value == 1


def test_a_day_may_fall_between_two_columns(asking):
    hires = "Van,Out,Back\nA,2025-03-01,2025-03-09\nB,2025-03-04,2025-03-05\nC,2025-03-06,2025-03-20\n"
    query = "SELECT count(*) FROM t WHERE out <= '7 March 2025' AND back >= '7 March 2025'"
    assert asking(hires, "how many vans were away on 7 March 2025?", query, name="vans.csv").value == 2


def test_a_year_in_the_files_name_is_the_tables_period(asking):
    grants, query = "Club,Amount\nChess,5\nJudo,7\n", "SELECT max(amount) FROM t WHERE year(date) = 2013"
    assert asking(grants, "how much was the top amount in 2013?", query, name="grants_2013.csv").value == 7


def test_another_year_than_the_files_is_not_answered_from_it(asking):
    run = asking(
        "Club,Amount\nChess,5\nJudo,7\n",
        "how much was the top amount in 2014?",
        "SELECT max(amount) FROM t",
        name="grants_2013.csv",
    )
    assert run.stop == "not_found" and "2014" in run.answer


def test_a_financial_year_is_a_cell_or_the_file_that_bears_its_name(make_theme, model):
    files = {
        "tables/account.csv": "Period,OnStreetIncome\n2021/22,1\n2022/23,20\n2023/24,300\n",
        "tables/cards_2023-24.csv": "Day,Spend\n2023-03-29,1\n2024-03-01,2\n",
        "tables/cards_2024-25.csv": "Day,Spend\n2024-03-30,10\n2025-01-05,20\n",
    }
    engine = ChatEngine(make_theme(files))
    model.says("SELECT sum(on_street_income) FROM t", "SELECT sum(spend) FROM t", "SELECT sum(spend) FROM t")
    assert engine.ask("how much on street income from 22/23 to 23/24?").value == 320
    assert [engine.ask(f"how much card spend {when}?").value for when in ("in 24/25", "so far")] == [30, 33]


def test_a_word_that_no_cell_spells_is_picked_by_the_model_and_said(asking, model):
    query = "SELECT sum(amount) FROM t WHERE item_label = 'petrol' AND year = 2024"
    run = asking(BUDGET, "how much for petrol in 2024?", query, "Motor fuel", name="budget.csv")
    assert run.value == 20 and "Check this guess: « petrol » → Motor fuel" in run.answer
    assert "item NUMERIC" not in model.prompt(0)  # a code that its label spells out


def test_two_cells_that_a_word_may_mean_come_as_choices(asking):
    query = "SELECT sum(amount) FROM t WHERE item_label = 'petrol' AND year = 2024"
    run = asking(
        BUDGET, "how much for petrol in 2024?", query, ("Motor fuel", "heating oil.", "Motor fuel"), name="budget.csv"
    )
    assert [choice.value for choice in run.choices] == [20, 10]


def test_a_cell_that_the_model_does_not_copy_steadily_is_not_taken(asking):
    query = "SELECT sum(amount) FROM t WHERE item_label = 'petrol' AND year = 2024"
    run = asking(BUDGET, "how much for petrol in 2024?", query, ("Motor fuel", "none"), name="budget.csv")
    assert run.stop == "not_found" and 'No row mentions "petrol"' in run.answer


@pytest.mark.parametrize("query", ["country = 'Canada'", "carrier = 'Canada'"])
def test_a_constant_column_is_shown_to_a_question_that_names_its_value(asking, model, query):
    carriers = "Carrier,Country,Trucks\nBoreal,Canada,4\nMaple,Canada,7\nLaurentide,Canada,1\n"
    run = asking(carriers, "how many trucks are run out of Canada?", f"SELECT sum(trucks) FROM t WHERE {query}")
    assert run.value == 12 and "country TEXT" in model.prompt()


TOWNS = {"tables/depots.csv": "Depot code,Town,Bays\nD1,Arras,2\nD2,Lens,10\nD3,Douai,3\nD4,Lille,9\n"}
TRIPS = "Trip,From depot,To depot\nT1,D1,D2\nT2,D1,D2\nT3,D2,D1\nT4,D3,D2\nT5,D1,D3\n"


def test_a_town_given_for_a_key_is_the_town_of_that_key(asking):
    query = "SELECT count(*) FROM t WHERE to_depot = 'Lens'"
    assert asking(TRIPS, "how many trips end at Lens?", query, name="trips.csv", **TOWNS).value == 3


@pytest.mark.parametrize("query", ["avg(to_depot_bays)", "row_order"])
def test_a_mean_of_repeated_rows_or_a_place_in_the_file_is_no_answer(asking, model, query):
    model.keeps_answering(f"SELECT {query} FROM t WHERE from_depot_town = 'Arras' LIMIT 1")
    run = asking(TRIPS, "what is the average of bays where trips from Arras end?", name="trips.csv", **TOWNS)
    assert run.stop == "not_found" and "something else than what is asked" in run.answer


def test_who_asks_nothing_after_a_total(asking):
    question = "total price for the guests who dined at Abbey Barn, roughly?"
    assert asking(DINNERS, question, "SELECT sum(price) FROM t WHERE venue = 'Abbey Barn'").value == 1400


def test_the_owners_notes_are_shown_and_hold(asking, model):
    notes = """\
        tables:
          budget:
            about: One row per item and year.
            columns: {Side: {means: direction, codes: {X: spending, Y: takings}}}
            usually: {Side: X}
            hidden: [Item label]
            measures: {twice: "2 * sum(amount)"}
    """
    engine_files = {"name": "budget.csv", "tables.yaml": notes}
    assert asking(BUDGET, "how much in all for 2024?", "SELECT sum(amount) FROM t", **engine_files).value == 30
    assert "'X' = spending" in model.prompt() and "One row per" in model.prompt() and "item_label" not in model.prompt()
    assert (
        asking(BUDGET, "how much takings in 2024?", "SELECT sum(amount) FROM t WHERE side = 'Y'", **engine_files).value
        == 70
    )
    assert asking(BUDGET, "how much is the twice in 2024?", "SELECT twice FROM t", **engine_files).value == 60


def test_a_unit_or_a_twin_word_names_a_column(make_theme):
    engine = ChatEngine(make_theme({"tables/fuel.csv": FUEL}))
    assert [engine.ask(f"total des {what} pour Arras").value for what in ("litres", "palettes")] == [10, 2]


@pytest.mark.parametrize(
    ("asked", "stations"),
    [("did we spend the most", ["Lens"]), ("was the highest cost", ["Arras"]), ("was dearest", ["Arras", "Lens"])],
)
def test_a_ranking_is_of_totals_or_of_rows_or_else_a_choice(asking, asked, stations):
    query = "SELECT station FROM t WHERE cost = (SELECT max(cost) FROM t)"
    run = asking(FUEL, f"Which station {asked}?", query, name="fuel.csv")
    assert [it.answer.split(",")[0] for it in run.choices or [run]] == stations


def test_the_largest_figure_comes_with_its_name_and_is_no_answer_to_who(asking):
    sites = "Site,Area\nTown Hall,900\nLibrary,300\n"
    assert asking(sites, "our biggest site by area?", "SELECT max(area) FROM t", name="sites.csv").answer.startswith(
        "Town Hall"
    )
    assert asking(sites, "who has the biggest area?", "SELECT max(area) FROM t", name="sites.csv").stop == "not_found"


def test_hours_and_litres_are_not_added_up(asking):
    stock = "Site;Article;Qté;Unité\nLorient;Fioul;900;L\nLorient;Tonte;3;h\nVannes;Tonte;4;h\n"
    run = asking(
        stock, "quantité achetée à Lorient ?", "SELECT sum(qte) FROM t WHERE site = 'Lorient'", name="achats.csv"
    )
    assert run.value is None and "903" not in run.answer


@pytest.mark.parametrize(("yes", "value"), [(0.9, 3), (0.01, None)])
def test_rows_are_counted_only_if_they_are_what_is_asked_for(asking, yes, value):
    check = Reply("Yes", odds={"Yes": yes, "No": 1 - yes})
    query = "SELECT count(*) FROM t WHERE venue = 'Corn Hall'"
    assert asking(DINNERS, "how many zorblets at Corn Hall?", query, check).value == value


@pytest.mark.parametrize("names", [("A", "A+", "A-"), ("Tub 1.5", "Tub 15", "Tub 1-5"), ("Zone SE", "Zone")])
def test_signs_figures_and_short_endings_tell_names_apart(asking, names):
    rows = "".join(f"{name};{10**at}\n" * 2 for at, name in enumerate(names))
    query = f"SELECT sum(stock) FROM t WHERE kind = '{names[0]}'"
    assert asking(f"Kind;Stock\n{rows}", f"how much stock is left of kind {names[0]} now?", query).value == 2
