import base64
import mailbox
from datetime import datetime
from email.message import EmailMessage

import pytest
from asn1crypto import cms

import workbench as wb


def create_message(body="Ada left.", subject="Oslo", subtype="plain"):
    message = EmailMessage()
    message["From"] = '"Berg, Åse" <ase@x.example>'
    message["To"] = "bo@x.example, Cy <cy@x.example>"
    message["Subject"], message["Date"] = subject, "Tue, 05 Mar 2024 10:00:00 +0100"
    message.set_content(body, subtype)
    return message


def test_addresses_subject_and_date_are_read(read_file):
    [document] = read_file("a.eml", create_message(subject="São Tomé ☸").as_bytes()).documents
    assert (document.text, document.title, document.date) == (
        "Ada left.",
        "São Tomé ☸",
        datetime(2024, 3, 5, 9),
    )
    assert document.fields == {"from": ["ase@x.example"], "to": ["bo@x.example", "cy@x.example"]}


def test_malformed_headers_are_tolerated(read_file):
    raw = "From: José\nTo: Berg, Ada <ada@x.example>; bo@x.example\nDate: soon\n\nCafé shut."
    [document] = read_file("a.eml", raw.encode("cp1252")).documents
    assert (document.text, document.date) == ("Café shut.", None)
    assert document.fields == {"from": ["José"], "to": ["ada@x.example", "bo@x.example"]}


def test_alternatives_are_counted_once_and_inline_images_are_skipped(read_file):
    message = create_message()
    message.add_alternative("<p>Ada left.</p>", "html")
    message.get_payload()[1].add_related(b"GIF", "image", "gif", cid="<logo>")
    assert [document.text for document in read_file("a.eml", message.as_bytes()).documents] == [
        "Ada left."
    ]


def test_attachments_are_child_resources(read_file):
    message = create_message()
    message.add_attachment("Bo fell.", filename="note.txt")
    message.add_attachment("Cy fell.", filename="note.txt")
    message.add_attachment(b"\0\1\2", "application", "pdf", filename="bad.pdf")
    message.add_attachment(create_message("Di fell."))
    result = read_file("a.eml", message.as_bytes())
    assert [(document.id, document.parent, document.status) for document in result.documents] == [
        ("a.eml", None, "ok"),
        ("a.eml#note.txt", "a.eml", "ok"),
        ("a.eml#note.txt (2)", "a.eml", "ok"),
        ("a.eml#bad.pdf", "a.eml", "failed"),
        ("a.eml#message.eml", "a.eml", "ok"),
    ]
    assert {document.date for document in result.documents} == {datetime(2024, 3, 5, 9)}
    assert not result.failed


def test_html_alternative_is_preferred_to_a_plain_text_stub(read_file):
    message = create_message("View online.")
    message.add_alternative("<p>Ada left Oslo in May.</p>", "html")
    assert read_file("a.eml", message.as_bytes()).documents[0].text == "Ada left Oslo in May."


def test_declared_charset_is_decoded_as_its_superset(read_file):
    raw = "Content-Type: text/plain; charset=gb2312\n\n起重机镕".encode("gbk")
    assert read_file("a.eml", raw).documents[0].text == "起重机镕"


def test_recipient_without_address_retains_display_name(read_file):
    [document] = read_file("a.eml", 'To: "Berg; Ada" <ada@x.example>; Cy Dahl\n\nYes.').documents
    assert document.fields == {"to": ["ada@x.example", "Cy Dahl"]}


def test_base64_message_with_raw_filename_is_read(read_file):
    raw = (
        'Content-Type: message/rfc822; name="Größe.eml"\nContent-Transfer-Encoding: base64\n\n'
        + base64.encodebytes(create_message().as_bytes()).decode()
    )
    attachments = read_file("a.eml", raw).documents[1]
    assert (attachments.id, attachments.text) == ("a.eml#Größe.eml", "Ada left.")


def test_mail_without_suffix_may_start_with_any_header(read_file):
    [document] = read_file("17", b"X-Status: 1\n more\n" + create_message().as_bytes()).documents
    assert (document.route, document.text) == ("mail", "Ada left.")


def test_quoted_length_is_reported_and_keep_quoted_retains_it(read_file):
    html = '<div>Yes.</div><blockquote type="cite">Shall<br>we?</blockquote>'
    data = create_message(html, "Re: Oslo", "html").as_bytes()
    result = read_file("a.eml", data)
    assert result.documents[0].text == "Yes." and "14 characters in 1 of" in result.notes[0]
    assert "Shall" in read_file("a.eml", data, keep_quoted=True).documents[0].text


def test_mbox_is_split_into_messages(read_file):
    start = "From bo@x.example Tue Mar  5 10:00:00 2024\nSubject: Oslo\n\n"
    result = read_file(
        "box.mbox", f"{start}>From here.\n\nFrom noon to 14:30.\n\n{start}Bo left.\n"
    )
    assert [(document.id, document.text) for document in result.documents] == [
        ("box.mbox#1", "From here.\n\nFrom noon to 14:30."),
        ("box.mbox#2", "Bo left."),
    ]


@pytest.mark.parametrize(
    ("charset", "body", "expected"),
    [
        ("utf-8", "Café ".encode() + b"\xff closed.", "Café \ufffd closed."),
        ("koi8-r", "Да".encode("koi8-r"), "Да"),
        ("iso-8859-2", "Łódź".encode("iso-8859-2"), "Łódź"),
        ("iso-8859-1", b"Bo\x92s \x81", "Bo’s \ufffd"),
        ("us-ascii", "Café".encode(), "Café"),
        ("no-such-charset", b"Ada\x00\x01\x02", "Ada\x00\x01\x02"),
    ],
)
def test_declared_charset_wins_and_invalid_bytes_are_replaced(read_file, charset, body, expected):
    data = f"Content-Type: text/plain; charset={charset}\n\n".encode() + body
    assert read_file("a.eml", data).documents[0].text == expected


def test_raw_header_uses_the_charset_of_the_body(read_file):
    data = "Subject: Да\nContent-Type: text/plain; charset=koi8-r\n\nYes.".encode("koi8-r")
    assert read_file("a.eml", data).documents[0].title == "Да"


def test_text_attachment_uses_its_declared_charset(read_file):
    message = create_message()
    message.add_attachment("Łódź", charset="iso-8859-2", filename="a.txt")
    assert read_file("a.eml", message.as_bytes()).documents[1].text == "Łódź\n"


def create_smime_message(content_info):
    message = create_message()
    data = cms.ContentInfo(content_info).dump()
    message.set_content(data, "application", "pkcs7-mime", filename="smime.p7m")
    return message.as_bytes()


def test_opaque_signed_message_is_unwrapped(read_file):
    signed_data = {
        "version": "v1",
        "digest_algorithms": [],
        "encap_content_info": {"content_type": "data", "content": b"\r\nBo fell."},
        "signer_infos": [],
    }
    data = create_smime_message({"content_type": "signed_data", "content": signed_data})
    assert [document.text for document in read_file("a.eml", data).documents] == ["Bo fell."]


def test_encrypted_message_is_reported(read_failure):
    data = create_smime_message({"content_type": "enveloped_data"})
    assert "encrypted" in read_failure("a.eml", data)


@pytest.mark.parametrize("name", ["a.txt", "1.", "1709629200.M1P2.example.org", "17.host:2,S"])
def test_mail_is_detected_by_its_headers(read_file, name):
    [document] = read_file(name, create_message().as_bytes()).documents
    assert (document.route, document.text) == ("mail", "Ada left.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_message_saved_as_text_by_outlook_is_mail(read_file, encoding):
    text = "From:\tBo Dahl\r\nSent:\tTuesday, March 5, 2024 2:10 PM\r\nSubject:\tOslo\r\n\r\nYes."
    [document] = read_file("a.txt", text.encode(encoding)).documents
    assert (document.text, document.fields) == ("Yes.", {"from": ["Bo Dahl"]})
    assert document.date == datetime(2024, 3, 5, 14, 10)


def test_memo_heading_is_not_mail(read_file):
    text = "To: All staff\nFrom: The director\nDate: 5 May\nSubject: Parking\n\nThe yard closes."
    assert read_file("a.txt", text).documents[0].text == text


def test_maildir_is_read_with_its_submailboxes(tmp_path):
    maildir = mailbox.Maildir(tmp_path / "mail")
    maildir.add(create_message("Ada left."))
    maildir.add_folder("Sent").add(create_message("Bo stayed."))
    corpus = wb.ingest(tmp_path / "mail")
    assert sorted(corpus.segments["text"]) == ["Ada left.", "Bo stayed."]
    assert corpus.resources["route"].tolist() == ["mail", "mail"]


def test_a_maildir_draft_is_a_mail_without_addresses_or_transport_headers(read_file):
    [document] = read_file("1700000000.M1.host:2,DS", "Subject: tug\n\nIt sank.").documents
    assert (document.title, document.text) == ("tug", "It sank.")
