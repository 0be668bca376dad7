import re

import pytest
from sentences import untranslated

from aiguillage.system import catalogues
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


def test_a_library_message_is_reworded_with_those_it_quotes_and_never_the_users_words(polish):
    said = polish.reword("a.yaml: The step 'Stop' failed: Unknown tool 'x'. Not in the catalogue.")
    assert said == "a.yaml: Krok „Stop” nie powiódł się: Nieznane narzędzie „x”. Not in the catalogue."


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
