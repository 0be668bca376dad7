"""Says, before a run, how many questions meet a prompt."""

from collections.abc import Sequence
from itertools import islice

import streamlit as st

from aiguillage.lab.cases import Case
from aiguillage.lab.reach import Reach, reach_in_runs, reach_on_routes, routes_of
from aiguillage.runs.events import Strategy
from aiguillage.ui.bench import Bench
from aiguillage.ui.language import t
from aiguillage.ui.widgets import reported

_RECENT = 30


def show_recent_reach(bench: Bench, prompt: str) -> None:
    reach = reach_in_runs(prompt, islice(bench.engine.runs(), _RECENT))
    if reach.total:
        _say(t("{meet} of the last {total} questions met this prompt.", meet=reach.meet, total=reach.total), reach)


def show_reach_in_cases(bench: Bench, prompt: str, cases: Sequence[Case], strategy: Strategy = "routed") -> None:
    known = st.session_state.setdefault("routes_of_cases", {})
    key = (bench.theme.key, bench.theme.stamp("theme.yaml", "tools.py", "plans"), strategy, *(it.asked for it in cases))
    with reported():
        if key not in known:
            with st.spinner(t("Routing the cases…")):
                known[key] = routes_of(bench.engine_for(strategy, bench.model), cases)
        reach = reach_on_routes(prompt, known[key], strategy)
        said = t("{meet} of {total} cases meet {prompt}.", meet=reach.meet, total=reach.total, prompt=f"`{prompt}`")
        _say(f"{said} {t('{n} more may.', n=reach.may_meet)}" if reach.may_meet else said, reach)


def _say(text: str, reach: Reach) -> None:
    if reach.reached:
        st.caption(text)
    else:
        st.warning(f"{text} {t('Editing it changes nothing for them.')}", icon=":material/comments_disabled:")
