import subprocess
import sys

import pytest

import workbench as wb
from workbench.nlp.batch import Batch

TEMPLATE = wb.TEMPLATES["WS XML Text"]
GERMAN = "Die Pumpen waren im Keller."
CHINESE = "我们的工厂在上海，但是总部在北京。"
JAPANESE = "トヨタは東京とインドネシアに工場を持っています。"


def extract_attributes(text, **options):
    return TEMPLATE.derive(**options).extract(text)["attribute"].tolist()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Die Katze war im Garten.", "de"),
        (GERMAN.upper(), "de"),
        ("Les ouvriers ont réparé la pompe.", "fr"),
        ("Los trabajadores repararon las bombas.", "es"),
        ("Насос сломался вчера.", "ru"),
        (CHINESE, "zh"),
        (JAPANESE, "ja"),
        ("ACFT DMGD DRG LDG. PLT RPTD INOP BRAKE.", "en"),
        ("Ingrid Bjørnstad, Søren Kjeldsen, Jürgen Öztürk", "en"),
        ("Ada met 王伟 in 北京 on Monday.", "en"),
        ("https://de.example/der/die/das", "en"),
        ("Portable grinder osch odel umber erial.", "en"),
        ("", "en"),
    ],
)
def test_a_document_is_english_unless_the_evidence_is_clear(text, language):
    assert Batch([text]).languages.tolist() == [language]


def test_all_texts_of_a_document_have_its_language():
    batch = Batch(["Keller", GERMAN, "", "The pump broke."], document_indices=[0, 0, 1, 2])
    assert batch.languages.tolist() == ["de", "de", "en", "en"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GERMAN, ["word:pumpe", "word:keller"]),
        ("L’eau inondait les caves d'un hôtel.",
         ["word:eau", "word:inonder", "word:cave", "word:hôtel"]),
        ("Der Motor wiegt 3,5 kg und kostet 1.200 €.",
         ["word:motor", "word:wiegen", "number:3.5", "word:kg", "word:kosten", "currency:€1,200"]),
    ],
)  # fmt: skip
def test_another_language_yields_lemmas_without_stop_words(text, expected):
    assert extract_attributes(text) == expected


def test_languages_do_not_affect_each_other_in_one_corpus():
    corpus = wb.ingest([wb.Document("1", GERMAN), wb.Document("2", "The pumps broke.")])
    assert corpus.attributes["value"].tolist() == ["pumpe", "keller", "pump", "break"]


def test_the_language_option_overrides_identification():
    assert extract_attributes("Pumpen", language="de-AT") == ["word:pumpe"]
    assert not any(name.startswith("word:") for name in extract_attributes(GERMAN, language="en"))


@pytest.mark.parametrize("language", ["german", "qq", "", 7])
def test_an_unknown_language_code_is_rejected(language):
    with pytest.raises(wb.WorkbenchError, match=f"not {language!r}"):
        TEMPLATE.derive(language=language)


def test_an_unsupported_language_yields_no_keywords_and_names_a_pipeline():
    frames = TEMPLATE.apply([wb.Document("1", GERMAN), wb.Document("2", [CHINESE, CHINESE])])
    assert frames.attributes["attribute"].tolist() == ["word:pumpe", "word:keller"]
    (problem,) = frames.problems
    assert problem.source == "2"
    assert "zh_core_web_sm" in problem.message


@pytest.mark.parametrize(
    ("text", "entries", "expected"),
    [
        (CHINESE, ["北京", "上海", "海南"], ["x:上海", "x:北京"]),
        (
            "他在北京大学用iPhone和C#写作。",
            ["北京", "北京大学", "iphone", "c"],
            ["x:北京大学", "x:iphone"],
        ),
        (JAPANESE, ["トヨタ", "東京", "インド"], ["x:トヨタ", "x:東京"]),
    ],
)
def test_a_namelist_matches_inside_chinese_and_japanese(text, entries, expected):
    assert extract_attributes(text, namelist={"x": entries}) == expected


def test_english_text_loads_no_library_for_other_languages():
    code = (
        "import sys, workbench as wb; wb.ingest([wb.Document('1', 'The pump did not start.')]);"
        "assert not {'spacy', 'simplemma', 'py3langid'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
