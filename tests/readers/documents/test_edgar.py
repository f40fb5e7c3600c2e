from datetime import datetime


def format_document(document_type, body):
    return f"<DOCUMENT>\n<TYPE>{document_type}\n<SEQUENCE>1\n<TEXT>\n{body}\n</TEXT>\n</DOCUMENT>\n"


def test_submission_yields_visible_text_and_header_fields(read_file):
    submission = (
        "<SEC-DOCUMENT>1.txt : 20230601\n<SEC-HEADER>\nCONFORMED SUBMISSION TYPE:\t10-K\n"
        "FILED AS OF DATE:\t\t20230601\n\t\tCOMPANY CONFORMED NAME:\t\tZETA INC\n</SEC-HEADER>\n"
        + format_document("10-K", "<XBRL><html><div style='margin:0'>Sales&nbsp;rose.</div></XBRL>")
        + format_document("EX-99", "<PAGE>   1\nCosts fell.")
        + format_document("GRAPHIC", "begin 644 logo.jpg\nM_]C_X\nend")
        + format_document("EX-101.SCH", "<XBRL><schema>Assets</schema></XBRL>")
        + format_document("EX-98", "<PDF>\nbegin 644 letter.pdf\nM)5!$\nend\n</PDF>")
    )
    result = read_file("1.txt", submission)
    [document] = result.documents
    assert (document.text, document.date) == ("Sales rose.\n\nCosts fell.", datetime(2023, 6, 1))
    assert document.fields == {"company": "ZETA INC", "form": "10-K"}
    [problem] = result.problems
    assert "letter.pdf" in problem.message
