import struct
from datetime import datetime


def create_compound_file(tree):
    """Write nested dicts of bytes as a small OLE file: a table, a directory, 64-byte sectors."""
    end, none = 0xFFFFFFFE, 0xFFFFFFFF
    entries, mini_stream, chain = [], bytearray(), []

    def add_entry(name, content, entry_type):
        entries.append(entry := [name, entry_type, none, none, end, 0])
        number = len(entries) - 1
        if entry_type == 2:
            sectors = -(-len(content) // 64)
            entry[4:] = len(chain), len(content)
            chain.extend([*range(len(chain) + 1, len(chain) + sectors), end])
            mini_stream.extend(content.ljust(64 * sectors, b"\0"))
        for key, value in () if entry_type == 2 else content.items():
            child = add_entry(key, value, 1 if isinstance(value, dict) else 2)
            entries[child][2], entry[3] = entry[3], child
        return number

    add_entry("Root Entry", tree, 5)
    entries[0][4:] = 16, len(mini_stream)
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            name.encode("utf-16-le"),
            2 * len(name) + 2,
            entry_type,
            1,
            none,
            *remaining_fields,
        )
        for name, entry_type, *remaining_fields in entries
    )
    table = [0xFFFFFFFD, end, *range(3, 16), end, *range(17, 32), end]
    tables = b"".join(
        struct.pack("<128I", *entries, *[none] * (128 - len(entries))) for entries in (table, chain)
    )
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0, 0
    )
    return (
        header.ljust(512, b"\xff")
        + tables
        + directory.ljust(7168, b"\0")
        + mini_stream.ljust(8192, b"\0")
    )


def encode_string_properties(**values):
    return {f"__substg1.0_{id[1:]}001F": text.encode("utf-16-le") for id, text in values.items()}


def test_outlook_message_has_headers_body_and_attachments(read_file):
    ticks = int((datetime(2024, 3, 5) - datetime(1601, 1, 1)).total_seconds()) * 10**7
    message = {
        "__properties_version1.0": bytes(32) + struct.pack("<HHIQ", 0x40, 0x39, 0, ticks),
        **encode_string_properties(
            x0037="Re: São Tomé", x1000="Yes.\r\n> Shall we?", x0C1F="/O=X", x0C1A="Åse"
        ),
        "__recip_version1.0_#00000000": encode_string_properties(x3003="bo@x.example"),
        "__attach_version1.0_#00000000": {
            "__substg1.0_37010102": b"Bo fell.",
            **encode_string_properties(x3707="é.txt"),
        },
        "__attach_version1.0_#00000001": {
            "__substg1.0_3701000D": encode_string_properties(x1000="Cy fell.")
        },
    }
    first, *attachments = read_file("a.msg", create_compound_file(message)).documents
    assert (first.text, first.title, first.date) == ("Yes.", "Re: São Tomé", datetime(2024, 3, 5))
    assert first.fields == {"from": ["Åse"], "to": ["bo@x.example"]}
    assert [(document.id, document.text) for document in attachments] == [
        ("a.msg#é.txt", "Bo fell."),
        ("a.msg#message.eml", "Cy fell."),
    ]


def test_signed_message_yields_its_content_once(read_file):
    entity = (
        b'Content-Type: multipart/signed; boundary="b"\r\n\r\n--b\r\n\r\nBo fell.\r\n--b\r\n'
        b"Content-Type: application/pkcs7-signature; name=smime.p7s\r\n\r\nMIAGCSqG\r\n--b--\r\n"
    )
    message = {
        "__properties_version1.0": bytes(32),
        **encode_string_properties(x1000="Bo fell."),
        "__attach_version1.0_#00000000": {
            "__substg1.0_37010102": entity,
            **encode_string_properties(x3707="smime.p7m"),
        },
    }
    documents = read_file("a.msg", create_compound_file(message)).documents
    assert [document.text for document in documents] == ["Bo fell."]


def test_8_bit_strings_use_the_declared_code_pages(read_file):
    code_pages = struct.pack("<HHIQHHIQ", 3, 0x3FFD, 0, 1250, 3, 0x3FDE, 0, 20866)
    message = {
        "__properties_version1.0": bytes(32) + code_pages,
        "__substg1.0_0037001E": "Łódź".encode("cp1250"),
        "__substg1.0_10130102": "<p>Да</p>".encode("koi8-r"),
        "__recip_version1.0_#00000000": {"__substg1.0_3001001E": "Čeněk".encode("cp1250")},
    }
    [document] = read_file("a.msg", create_compound_file(message)).documents
    assert (document.title, document.text, document.fields) == ("Łódź", "Да", {"to": ["Čeněk"]})
