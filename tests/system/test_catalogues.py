import json
import pickle
import re

import pytest
from sentences import untranslated, without_an_id

from aiguillage import ChatEngine
from aiguillage.errors import PlanError, ToolError
from aiguillage.messages import from_saved, msg, to_saved
from aiguillage.runs.encoding import decode, encode
from aiguillage.runs.events import Notice, Route, Routed, ToolFinished
from aiguillage.system import catalogues, redaction
from aiguillage.system.catalogues import Catalogue

POLISH = """
msgid "Hello {name}"
msgstr "Witaj {name}"

#, fuzzy
msgid "Unsure"
msgstr "Może"

msgid "{n} file"
msgid_plural "{n} files"
msgstr[0] "{n} plik"
msgstr[1] "{n} pliki"
msgstr[2] "{n} plików"

msgctxt "library"
msgid "The step '{step}' failed: {error}"
msgstr "Krok „{step}” nie powiódł się: {error}"

msgctxt "library"
msgid "Unknown tool '{name}'."
msgstr "Nieznane narzędzie „{name}”."
"""


@pytest.fixture
def polish(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogues, "FOLDER", tmp_path)
    (tmp_path / "pl.po").write_text(POLISH, encoding="utf-8")
    (tmp_path / "pl.more.po").write_text('msgid "Stop"\nmsgstr "Stój"\n', encoding="utf-8")
    return Catalogue("pl")


def test_a_language_is_its_files(polish):
    assert catalogues.languages.__wrapped__() == ["en", "pl"]
    assert polish.text("Hello {name}", name="{name} {x}") == "Witaj {name} {x}"
    assert [polish.text(english) for english in ("Stop", "Unsure", "Absent")] == ["Stój", "Unsure", "Absent"]


def test_plurals_follow_the_language(polish):
    assert [polish.counted(n, "{n} file", "{n} files", n=n) for n in (1, 3, 5)] == ["1 plik", "3 pliki", "5 plików"]
    assert [Catalogue("en").counted(n, "file", "files") for n in (0, 1)] == ["files", "file"]


def failure():
    unknown = ToolError("Unknown tool '{name}'.", name="Unknown tool 'x'.")
    return PlanError("The step '{step}' failed: {error}", step="{error}", error=unknown)


IN_POLISH = "Krok „{error}” nie powiódł się: Nieznane narzędzie „Unknown tool 'x'.”."


def test_an_error_is_translated_with_those_it_quotes_and_never_the_users_words(polish):
    assert str(failure()) == "The step '{error}' failed: Unknown tool 'Unknown tool 'x'.'."
    assert polish.translate("a.yaml: " + str(failure()) + " Not listed.") == f"a.yaml: {IN_POLISH} Not listed."


@pytest.mark.parametrize(
    "carried",
    [
        lambda error: pickle.loads(pickle.dumps(error)),
        lambda error: from_saved(to_saved(str(error))),
        lambda error: decode(encode(Notice(topic="problem", text=str(error)))).text,
        lambda error: decode(encode(Routed(route=Route(kind="react", reason=str(error))))).route.reason,
        lambda error: decode(
            encode(ToolFinished(call_id="1", tool="t", arguments={}, result={"notes": [str(error)]}))
        ).result["notes"][0],
    ],
)
def test_a_message_keeps_its_id_when_it_is_saved(polish, carried):
    assert polish.translate(str(carried(failure()))) == IN_POLISH


def test_a_saved_event_holds_the_english_text_and_an_earlier_one_shows_as_it_is(polish):
    saved = json.loads(encode(Notice(topic="problem", text=str(failure()))))
    earlier = decode(json.dumps({key: saved[key] for key in ("type", "at", "topic", "text")}))
    assert polish.translate(earlier.text) == str(failure())


@pytest.mark.parametrize(("secret", "shown"), [("hunter2", "Nieznane narzędzie „[secret]”."), ("l 'hunter2", None)])
def test_a_secret_is_masked_in_the_values_too(polish, monkeypatch, secret, shown):
    monkeypatch.setattr(redaction, "_secrets", frozenset({secret}))
    saved = encode(Notice(topic="problem", text=msg("Unknown tool '{name}'.", name="hunter2")))
    assert "hunter2" not in saved
    assert polish.translate(decode(saved).text) == (shown or "Unknown too[secret]'.")


@pytest.mark.parametrize("language", catalogues.languages())
def test_a_translation_keeps_the_placeholders_of_its_sentence(language):
    for (context, english), forms in catalogues.catalogue(language).forms.items():
        wanted = set(re.findall(r"\{\w+\}", english))
        for form in forms:
            # An example's {slot} may be translated.
            lost = wanted - set(re.findall(r"\{\w+\}", form))
            assert not lost or (context is None and "`" in english), english


def test_the_pages_are_whole_in_french():
    assert untranslated("fr", None) == []


def test_each_error_of_the_library_is_in_french():
    assert untranslated("fr", catalogues.LIBRARY) == []
    assert without_an_id() == []


def test_a_saved_run_that_failed_is_shown_in_the_viewers_language(make_theme, monkeypatch):
    def fail(*_):
        raise ToolError("No tool is named '{name}'.", name="x")

    monkeypatch.setattr("aiguillage.answering.pipeline.answer", fail)
    engine = ChatEngine(make_theme({"theme.yaml": "title: Shop"}))
    saved = engine.get_run(engine.ask("Anything?").id)
    assert saved.answer == "No tool is named 'x'."
    assert "« x »" in catalogues.catalogue("fr").translate(saved.answer)
