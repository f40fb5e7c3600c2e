import pytest

from workbench.readers.mail.quotes import strip_quoted_text

HEADERS = "From: Bo <bo@x.example>\nSent: Monday\nTo: Ada,\n  Cy\nSubject: Oslo\n"


@pytest.mark.parametrize(
    "body",
    [
        "Yes.\n\nOn 5 May, Bo wrote:\n> Shall we?\n>> Old.",
        "Yes.\n\nOn Mon, 5 May 2024, Bo <\nbo@x.example> wrote:\n\n> Shall we?",
        "Yes.\n\nOn 5 May, Bo wrote:\nShall we?",
        "Yes.\n\nOn 5 May at 15:00 Bo <bo@x.example>\nwrote:\n\nShall we?",
        "Yes.\n\nLe 5 mai à 15:00, Bo a écrit\xa0:\n> Shall we?",
        "> Shall we?\nYes.",
        f"Yes.\n\n-----Original Message-----\n{HEADERS}\nShall we?",
        f"Yes.\n________________\n{HEADERS}\nShall we?",
    ],
)
def test_quoted_replies_are_removed(body):
    assert strip_quoted_text(body, "RE: Oslo") == "Yes."


@pytest.mark.parametrize(
    "body",
    [
        f"See.\n\n---------- Forwarded message ---------\n{HEADERS}\nAda fell.\n\n> Old.",
        f"See.\n\n-----Original Message-----\n{HEADERS}\nAda fell.",
        f"See.\n\n{HEADERS}\nAda fell.\n\n-----Original Message-----\n{HEADERS}\nOld.",
        "See.\n\nBegin forwarded message:\n\n> From: bo@x.example\n> Subject: Oslo\n>\n> Ada fell.",
        "See.\n\n> Begin forwarded message:\n>\n> From: Bo\n> Subject: Oslo\n>\n> Ada fell.",
        "See.\n\nSubject: Oslo\nFrom: Bo\nOrganization: Zeta\nTo: Ada\n\nAda fell.",
        "See.\nAnfang der weitergeleiteten Nachricht:\n> Von: Bo\n> Betreff: A\n> Datum: 5\n>\n"
        "> Ada fell.",
    ],
)
def test_forwarded_text_is_retained_without_headers_and_quotes(body):
    assert strip_quoted_text(body, "Fwd: Oslo") == "See.\n\nAda fell."


def test_forward_marker_overrides_the_subject():
    body = f"See.\n\n----- Forwarded by Bo on 5 May -----\n{HEADERS}\nAda fell."
    assert strip_quoted_text(body, "Re: Oslo") == "See.\n\nAda fell."


@pytest.mark.parametrize(
    "body",
    ["From: Oslo\nTo: Bergen\n\nBook it.", "On 5 May the inspector wrote:\nThe sling is worn."],
)
def test_text_resembling_a_header_or_attribution_is_retained(body):
    assert strip_quoted_text(body, "Re: Oslo") == body


@pytest.mark.parametrize("subject", ["EXTERNAL: RE: Oslo", "Re[2]: Oslo", "[list] Re: Fwd: Oslo"])
def test_reply_prefix_is_detected_after_a_tag(subject):
    assert strip_quoted_text(f"Yes.\n\n{HEADERS}\nShall we?", subject) == "Yes."


def test_image_and_link_placeholders_are_removed():
    body = "Ask bo@x.example<mailto:bo@x.example>.\n[cid:a.png@01D9.AB]\n[image: logo]"
    assert strip_quoted_text(body, "Oslo") == "Ask bo@x.example."


@pytest.mark.parametrize(
    "sender",
    ["Bo Li@ACME\n05/14/2001 09:00 AM", '"Bo Li" <bo@a.example> on 05/14/2001 09:00:00 AM'],
)
def test_the_sender_of_a_lotus_notes_header_block_is_removed(sender):
    quotation = f"{sender}\nTo: Ada Berg/ACME\ncc:\nSubject: tug\n\nIt sank."
    assert strip_quoted_text(f"Yes.\n\n{quotation}", "Re: tug") == "Yes."
    marker = "------- Forwarded by Ada Berg/ACME on 05/14/2001\n10:00 AM -------"
    assert strip_quoted_text(f"{marker}\n\n{quotation}", "Re: tug") == "It sank."
