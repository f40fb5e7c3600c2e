import pytest

import workbench as wb

TURNS = [("ada berg", "The winch jammed again."), ("bo", "I will oil it.")]


def format_vtt(*cues):
    return "WEBVTT\n\nNOTE a comment\n\n" + "".join(
        f"cue-{index}\n00:{index:02}.000 --> 00:{index:02}.900\n{cue}\n\n"
        for index, cue in enumerate(cues)
    )


def format_srt(*cues):
    return "".join(
        f"{index}\r\n00:00:{index:02},000 --> 00:00:{index:02},900\r\n{cue}\r\n\r\n"
        for index, cue in enumerate(cues, 1)
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.vtt",
            format_vtt("<v Ada Berg>The winch", "<v Ada Berg>jammed again. <v Bo>I will oil it."),
        ),
        (
            "a.vtt",
            format_vtt("Ada Berg: The winch", "Ada Berg: jammed again.", "Bo: I will oil it."),
        ),
        (
            "a.srt",
            format_srt(
                "ADA BERG: The <i>winch</i>", "jammed\nagain.", "[thud]", "BO: I will oil it."
            ),
        ),
        ("a.txt", format_srt(">> ADA BERG: The winch", "jammed again.", ">> BO: I will oil it.")),
    ],
)
def test_cues_are_merged_into_speaker_turns(read_turns, name, content):
    assert read_turns(name, content) == TURNS


def test_every_sentence_of_a_turn_has_its_speaker(tmp_path):
    (tmp_path / "a.vtt").write_text(format_vtt("<v Ada>The winch", "<v Ada>jammed. Oil it."))
    corpus = wb.ingest(tmp_path)
    assert corpus.segments["text"].tolist() == ["The winch jammed.", "Oil it."]
    assert corpus.count("speaker:ada") == 2
    assert corpus.count("speaker:ada", "noun:winch") == 1


def test_colon_in_a_sentence_is_not_a_speaker_label(read_turns):
    assert read_turns("a.srt", format_srt("Remember: the", "tide turns.")) == [
        (None, "Remember: the tide turns.")
    ]


def test_dialogue_dash_starts_a_turn(read_turns):
    assert read_turns("a.srt", format_srt("- Ready\n- Yes.")) == [(None, "Ready"), (None, "Yes.")]


def test_roll_up_lines_are_counted_once(read_turns):
    content = format_vtt("the winch", "the winch", "the winch\njammed", "jammed", "jammed\nagain")
    assert read_turns("a.vtt", content) == [(None, "the winch jammed again")]


def test_unpunctuated_captions_are_cut_at_cue_boundaries(read_turns):
    turns = read_turns("a.vtt", format_vtt(*["and then the winch jammed"] * 20))
    assert [len(text.split()) for _, text in turns] == [25] * 4


def test_malformed_cue_is_reported_and_others_are_read(read_file):
    result = read_file("a.vtt", format_vtt("Yes.") + "soon --> later\nNo.\n")
    assert len(result.documents[0].segments) == 1
    assert "line 9" in result.problems[0].message


def test_file_without_cues_is_reported(read_failure):
    assert "no cue" in read_failure("a.vtt", "WEBVTT\n")


def test_a_cue_without_text_is_no_problem(read_file):
    timing = "00:00:01,000 --> 00:00:02,000"
    result = read_file("a.srt", f"1\n{timing}\n\n2\n{timing}\nIt sank.\n")
    assert (len(result.documents[0].segments), result.problems) == (1, [])
