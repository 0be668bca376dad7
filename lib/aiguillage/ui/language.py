"""The interface's two languages. Each sentence stands beside its translation, where it is used."""

import time

import streamlit as st

from aiguillage.language.text import Language
from aiguillage.runs.events import EnergySource


def language() -> Language:
    """The one chosen with the switch, or else the browser's."""
    chosen = st.query_params.get("lang") or st.session_state.get("remembered_lang") or st.context.locale or "en"
    return "fr" if chosen.lower().startswith("fr") else "en"


def t(english: str, french: str) -> str:
    return french if language() == "fr" else english


def figure(value: float, decimals: int = 0) -> str:
    text = f"{value:,.{decimals}f}"
    return t(text, text.replace(",", "\u202f").replace(".", ","))


def counted(count: int, english: str, french: str) -> str:
    """ "2 model calls": in `english` and `french`, "(s)" marks where the plural shows."""
    plural = count > 1 or (count == 0 and language() == "en")
    return f"{figure(count)} {t(english, french).replace('(s)', 's' if plural else '')}"


def model_calls(count: int) -> str:
    return counted(count, "model call(s)", "appel(s) au modèle")


def duration(seconds: float) -> str:
    return f"{figure(seconds, 2 if abs(seconds) < 1 else 1)} s"


def energy(joules: float, source: EnergySource) -> str:
    amount = f"{figure(joules)} J" if abs(joules) < 3600 else f"{figure(joules / 3600, 1)} Wh"
    return f"{amount} ({t('measured', 'mesuré') if source == 'measured' else t('estimated', 'estimé')})"


def moment(at: float) -> str:
    return time.strftime(t("%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M"), time.localtime(at))


def track_names() -> dict[str, str]:
    return {"direct": t("Direct", "Directe"), "tool": t("Tool", "Outil"), "react": "ReAct"}


def stop_names() -> dict[str | None, str]:
    return {
        "answered": t("Answered", "Répondu"),
        "not_found": t("Not found", "Introuvable"),
        "needs_input": t("Needs a detail", "Précision demandée"),
        "needs_approval": t("Needs approval", "Accord demandé"),
        "limit": t("Limit reached", "Limite atteinte"),
        "cancelled": t("Stopped", "Arrêté"),
        "error": t("Error", "Erreur"),
        None: t("Under way", "En cours"),
    }


def strategy_names() -> dict[str, str]:
    return {
        "routed": t("routed: the cheapest track", "routed : la voie la moins chère"),
        "guided": t("guided: constrained steps", "guided : étapes contraintes"),
        "classic": t("classic: ReAct in text", "classic : ReAct en texte"),
        "native": t("native: the model's tool calls", "native : appels d'outils du modèle"),
        "rag": t("rag: retrieve, then answer", "rag : chercher, puis répondre"),
    }
