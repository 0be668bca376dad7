"""The interface's language, and the figures and names that many pages say in it."""

import time

import streamlit as st
from babel.numbers import format_decimal, get_decimal_symbol

from aiguillage.language.text import Language
from aiguillage.runs.events import EnergySource
from aiguillage.system.catalogues import SOURCE_LANGUAGE, catalogue, languages


def language() -> str:
    """The one chosen with the switch, or else the browser's."""
    chosen = st.query_params.get("lang") or st.session_state.get("remembered_lang") or st.context.locale or ""
    code = chosen.lower().partition("-")[0]
    return code if code in languages() else SOURCE_LANGUAGE


def number_style() -> Language:
    """How a typed number is read: with a decimal comma, as in French, or a point."""
    return "fr" if get_decimal_symbol(language()) == "," else "en"


def t(english: str, /, **values: object) -> str:
    return catalogue(language()).text(english, **values)


def counted(count: int, one: str, many: str, /, **values: object) -> str:
    """`{n}` stands for the count."""
    return catalogue(language()).counted(count, one, many, n=figure(count), **values)


def translate(message: object) -> str:
    """An error or a notice of the library."""
    return catalogue(language()).translate(str(message))


def figure(value: float, decimals: int = 0) -> str:
    return format_decimal(value, "#,##0" + ("." + "0" * decimals if decimals else ""), locale=language())


def model_calls(count: int) -> str:
    return counted(count, "{n} model call", "{n} model calls")


def duration(seconds: float) -> str:
    return f"{figure(seconds, 2 if abs(seconds) < 1 else 1)} s"


def energy(joules: float, source: EnergySource) -> str:
    amount = f"{figure(joules)} J" if abs(joules) < 3600 else f"{figure(joules / 3600, 1)} Wh"
    return f"{amount} ({t('measured') if source == 'measured' else t('estimated')})"


def moment(at: float) -> str:
    return time.strftime(t("%Y-%m-%d %H:%M"), time.localtime(at))


def track_names() -> dict[str, str]:
    return {"direct": t("Direct"), "tool": t("Tool"), "react": "ReAct"}


def stop_names() -> dict[str | None, str]:
    return {
        "answered": t("Answered"),
        "not_found": t("Not found"),
        "needs_input": t("Needs a detail"),
        "needs_approval": t("Needs approval"),
        "limit": t("Limit reached"),
        "cancelled": t("Stopped"),
        "error": t("Error"),
        None: t("Under way"),
    }


def strategy_names() -> dict[str, str]:
    return {
        "routed": t("routed: the cheapest track"),
        "guided": t("guided: constrained steps"),
        "classic": t("classic: ReAct in text"),
        "native": t("native: the model's tool calls"),
        "rag": t("rag: retrieve, then answer"),
    }
