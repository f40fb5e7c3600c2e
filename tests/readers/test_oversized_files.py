"""Small files that expand without bound, each beside a valid file that must still be read."""

import io
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from workbench.core.errors import WorkbenchError
from workbench.core.executors import open_executor
from workbench.readers import InputFile, ReadOptions, read_files, read_table

ODS_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
    for prefix in ("office", "table", "text")
)
SLOW_STYLESHEET = """<xsl:stylesheet xmlns:xsl="http://www.w3.org/1999/XSL/Transform" version="1.0">
<xsl:template match="/"><r n="{count(//*[count(preceding::*[count(preceding::*) > 1]) > 1])}"/>
</xsl:template></xsl:stylesheet>"""


@pytest.fixture(scope="module")
def repeated_ods(create_zip):
    row = (
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="90" office:value-type="string">'
        "<text:p>ice</text:p></table:table-cell></table:table-row>"
    )
    return create_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {ODS_NAMESPACES}><office:body>"
            f'<office:spreadsheet><table:table table:name="a">{row}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


@pytest.fixture(scope="module")
def create_shared_string_xlsx(create_zip, create_workbook):
    def create_shared_string_xlsx(row_count):
        archive = zipfile.ZipFile(io.BytesIO(create_workbook(data=[["text"]])))
        rows = "".join(f'<row><c r="A{n + 1}" t="s"><v>0</v></c></row>' for n in range(row_count))
        return create_zip(
            {name: archive.read(name) for name in archive.namelist()}
            | {
                "xl/sharedStrings.xml": f"<sst><si><t>{'ice ' * 7500}</t></si></sst>",
                "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            }
        )

    return create_shared_string_xlsx


def create_dictionary_parquet(is_nested):
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, 200_000), ["ice " * 7500])
    if is_nested:
        column = pa.ListArray.from_arrays([0, len(column)], column)
    stream = io.BytesIO()
    pq.write_table(pa.table({"text": column}), stream, store_schema=False, write_statistics=False)
    return stream.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's memory limits")
def test_oversized_tables_fail_alone_under_a_memory_cap(
    tmp_path, repeated_ods, create_shared_string_xlsx, create_workbook
):
    contents = {
        "a.ods": repeated_ods,
        "b.xlsx": create_shared_string_xlsx(250_000),
        "c.xlsx": create_shared_string_xlsx(5000),
        "d.parquet": create_dictionary_parquet(is_nested=False),
        "e.parquet": create_dictionary_parquet(is_nested=True),
        "f.xlsx": create_workbook(data=[["text"], ["Ada left."]]),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    script = """
import json, resource
resource.setrlimit(resource.RLIMIT_DATA, (3_000_000_000, 3_000_000_000))
from workbench.readers import *
results = read_files(find_files("."), ReadOptions())
print(json.dumps([result.documents[0].text or result.problems[0].message for result in results]))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    *messages, text = json.loads(output)
    assert text == "Ada left."
    assert all("expands too far" in message for message in messages[:2])
    assert all("expands past its limit" in message for message in messages[2:])


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's memory limits")
def test_an_oversized_namelist_raises(tmp_path, repeated_ods):
    (tmp_path / "names.ods").write_bytes(repeated_ods)
    with pytest.raises(WorkbenchError, match=r"names\.ods.*expands too far"):
        read_table(tmp_path / "names.ods")


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's memory limits")
def test_a_dask_worker_survives_an_oversized_table(repeated_ods, create_workbook):
    distributed = pytest.importorskip("distributed")
    contents = {"a.ods": repeated_ods, "b.xlsx": create_workbook(data=[["text"], ["Ada left."]])}
    files = [InputFile(name, name, content) for name, content in contents.items()]
    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", set_as_default=False, **settings) as client:
        workers = client.nthreads()
        with open_executor(None, client) as executor:
            oversized_result, valid_result = read_files(files, ReadOptions(), executor)
        assert client.nthreads() == workers
    assert "expands too far" in oversized_result.problems[0].message
    assert valid_result.documents[0].text == "Ada left."


def test_a_slow_stylesheet_times_out_for_its_file_only(tmp_path):
    (path := tmp_path / "slow.xsl").write_text(SLOW_STYLESHEET)
    files = [InputFile("a.xml", "", f"<a>{'<b/>' * count}</a>".encode()) for count in (20_000, 1)]
    slow_result, fast_result = read_files(files, ReadOptions(default_transform=path, timeout=2))
    assert "timeout=2" in slow_result.problems[0].message
    assert fast_result.documents[0].route == "xslt, saffron"


@pytest.mark.parametrize("depth", [3000, 300_000])
def test_a_deeply_nested_json_record_fails_only_its_row(read_file, depth):
    nested_record = '{"a":' * depth + "1" + "}" * depth
    for lines in (['{"text": "Ada."}', nested_record], [nested_record, '{"text": "Ada."}']):
        result = read_file("t.jsonl", "\n".join(lines))
        assert [document.text for document in result.documents] == ["Ada."]
        assert "nested too deeply" in result.problems[0].message
