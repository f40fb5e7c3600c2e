from datetime import datetime

import pytest

UTTERANCES = [("Ada Berg", "The winch"), ("Ada Berg", "jammed again."), ("Bo", "I will oil it.")]
TURNS = [("ada berg", "The winch jammed again."), ("bo", "I will oil it.")]


def format_transcript(layout):
    return "".join(
        layout.format(second=second, speaker=speaker, text=text)
        for second, (speaker, text) in enumerate(UTTERANCES)
    )


@pytest.mark.parametrize(
    "layout",
    [
        "0:0:{second}.0 --> 0:0:{second}.90\n{speaker}\n{text}\n",
        "{speaker}   0:0{second}\n{text}\n\n",
        "[{speaker}] 14:30:0{second}\n{text}\n\n",
        "{speaker} (00:0{second}):\n{text}\n\n",
        "[00:00:0{second}] {speaker}: {text}\n",
    ],
)
def test_passages_are_merged_into_speaker_turns(read_turns, layout):
    assert read_turns("a.txt", format_transcript(layout)) == TURNS


@pytest.mark.parametrize(
    "layout",
    [
        "14:30:0{second} From {speaker} to Everyone:\n\t{text}\n",
        "2020-06-05 14:30:0{second} From {speaker} To Cy(direct message):\n\t{text}\n",
        "14:30:0{second}\t From  {speaker} : {text}\n",
        "00:30:0{second}\t{speaker}:\t{text}\n",
    ],
)
def test_each_chat_message_is_a_turn(read_turns, layout):
    expected = [(speaker.lower(), text) for speaker, text in UTTERANCES]
    assert read_turns("a.txt", format_transcript(layout)) == expected


def test_teams_word_file_has_title_date_and_turns(read_file, read_turns, create_zip):
    paragraphs = ["Winch review", "June 5, 2020, 2:30PM", "4m 10s", "Bo started transcription"]
    paragraphs += format_transcript("\n{speaker}   0:0{second}\n{text}|").split("|")
    paragraphs += ["Bo stopped transcription"]
    body = "".join(
        f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>' for text in paragraphs
    )
    body = body.replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xml = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    data = create_zip({"word/document.xml": xml})
    [document] = read_file("a.docx", data).documents
    assert (document.title, document.date) == ("Winch review", datetime(2020, 6, 5, 14, 30))
    assert read_turns("a.docx", data) == TURNS


def test_passage_without_speaker_is_retained(read_turns):
    text = "0:0:1.0 --> 0:0:2.0\nGood morning\nall\n0:0:2.0 --> 0:0:3.0\nBo\nHello."
    assert read_turns("a.txt", text) == [(None, "Good morning all"), ("bo", "Hello.")]


@pytest.mark.parametrize(
    "text",
    [
        "Welcome  9:00\nCoffee is served.\nLunch  12:30\nSoup is served.",
        "John 3:16\nA verse.\nJohn 3:17\nA verse.\nJohn 3:18\nA verse.",
        "Intro  0:45\nTides  3:12\nShores  4:01",
        "Intro 0:00\nWhy it matters.\nSetup 1:20\nWhat to install.",
    ],
)
def test_agenda_verses_and_track_list_are_plain_text(read_file, text):
    assert read_file("a.txt", text).documents[0].text == text


def test_each_message_of_a_copied_teams_chat_is_a_turn(read_file):
    chat = "[9:02 AM] Ada Berg\nit jammed\n[9:03 AM] Ada Berg\nagain\n[9:04 AM] Bo Li\noil it\n"
    [document] = read_file("a.txt", chat).documents
    turns = [[attribute.value for attribute in segment] for segment in document.segments]
    assert turns == [["ada berg", "it jammed"], ["ada berg", "again"], ["bo li", "oil it"]]


@pytest.mark.parametrize("cue_format", ["Ada Berg: {}", "<v Ada Berg>{}</v>"])
def test_cues_without_a_webvtt_header_have_their_speakers(read_file, cue_format):
    cues = [f"00:00:01.000 --> 00:00:02.000\n{cue_format.format(text)}" for text in ("It", "sank.")]
    [segment] = read_file("a.txt", "\n\n".join(cues)).documents[0].segments
    assert [attribute.value for attribute in segment] == ["ada berg", "It sank."]
