"""Fixtures that build files in memory and read them."""

import io
import zipfile

import pytest

from workbench.readers import InputFile, ReadOptions, read_files


@pytest.fixture(scope="session")
def read_file():
    """Return a function that reads one file from text or bytes."""

    def read_file(name, content, **options):
        data = content.encode() if isinstance(content, str) else content
        [result] = read_files([InputFile(name, name, data)], ReadOptions(**options))
        return result

    return read_file


@pytest.fixture(scope="session")
def read_failure(read_file):
    """Return a function that reads one file that must fail, and returns the message."""

    def read_failure(name, content, **options):
        result = read_file(name, content, **options)
        assert result.failed
        assert (result.documents[0].id, result.documents[0].status) == (name, "failed")
        return result.problems[0].message

    return read_failure


@pytest.fixture(scope="session")
def create_zip():
    def create_zip(members):
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
        return data.getvalue()

    return create_zip


@pytest.fixture(scope="session")
def create_workbook():
    def create_workbook(**sheets):
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(data := io.BytesIO())
        return data.getvalue()

    return create_workbook


@pytest.fixture(scope="session")
def create_pdf():
    """Return a function that builds a PDF. Each page is a list of (x, y, text[, size])."""

    def create_pdf(*pages, info=""):
        kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        objects = [
            "<< /Type /Catalog /Pages 2 0 R >>",
            f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
            "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
            f"<< {info} >>",
        ]
        for lines in pages:
            stream = "\n".join(
                f"BT /F1 {size[0] if size else 12} Tf {x} {y} Td ({text}) Tj ET"
                for x, y, text, *size in lines
            )
            objects += [
                "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
                f"/Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
                f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
            ]
        body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            table += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{content}\nendobj\n"
        size = len(objects) + 1
        trailer = f"<< /Size {size} /Root 1 0 R /Info 4 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
        return f"{body}xref\n0 {size}\n{table}trailer\n{trailer}".encode("cp1252")

    return create_pdf
