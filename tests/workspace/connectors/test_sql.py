"""The SQL connector, on SQLite and on a PostgreSQL server that lasts for this module."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import traceback
from pathlib import Path

import pytest
import sqlalchemy

import workbench as wb

PASSWORD = "s3cr:t@/pa ss"
DISCOVER = "SELECT id, revision AS version, title, acl AS readers FROM tickets WHERE site = :site"
FETCH = "SELECT body AS text, opened AS date, site FROM tickets WHERE id = :id"


@pytest.fixture(scope="module")
def postgresql():
    directories = [*sorted(glob.glob("/usr/lib/postgresql/*/bin")), os.environ["PATH"]]
    if not (pg_ctl := shutil.which("pg_ctl", path=os.pathsep.join(directories))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.socket() as free_socket:
        free_socket.bind(("127.0.0.1", 0))
        port = free_socket.getsockname()[1]
    with tempfile.TemporaryDirectory() as data_directory:

        def run_pg_ctl(*arguments):
            command = [pg_ctl, "-s", "-D", "data", *arguments]
            subprocess.run(command, cwd=data_directory, user=user, check=True)

        Path(data_directory, "password").write_text(PASSWORD)
        if user:
            shutil.chown(data_directory, user)
        run_pg_ctl("init", "-o", "-U analyst -A scram-sha-256 --pwfile=password --no-sync -E UTF8")
        run_pg_ctl("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql+psycopg://analyst@127.0.0.1:{port}/postgres"
        finally:
            run_pg_ctl("stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path, monkeypatch):
    """Return a function that runs a statement, and a workspace on the table of tickets."""
    settings = {"url": f"sqlite:///{tmp_path / 'tickets.db'}"}
    url = sqlalchemy.make_url(settings["url"])
    if request.param == "postgresql":
        monkeypatch.setenv("TICKETS_PASSWORD", PASSWORD)
        settings = {
            "url": request.getfixturevalue("postgresql"),
            "password_env": "TICKETS_PASSWORD",
        }
        url = sqlalchemy.make_url(settings["url"]).set(password=PASSWORD)
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)

    def execute_sql(statement):
        with engine.begin() as connection:
            connection.exec_driver_sql(statement)

    execute_sql("DROP TABLE IF EXISTS tickets")
    execute_sql("""CREATE TABLE tickets (
        id INTEGER, revision INTEGER, title TEXT, acl TEXT, site TEXT, opened DATE, body TEXT)""")
    execute_sql("""INSERT INTO tickets VALUES
        (1, 1, 'Crane', 'ann, group:legal', 'north', '2024-03-05', 'The crane fell.'),
        (2, 1, 'Ladder', '*', 'north', NULL, 'The ladder fell.'),
        (3, 1, 'Nobody', NULL, 'north', NULL, NULL),
        (4, 1, 'Elsewhere', '*', 'south', NULL, 'The roof fell.')""")
    workspace = wb.Workspace(tmp_path / "study")
    workspace.add_source(
        "tickets", **settings, discover=DISCOVER, fetch=FETCH, parameters={"site": "north"}
    )
    return execute_sql, workspace


def test_inserts_updates_and_deletes_are_synced(database, get_texts):
    execute_sql, workspace = database
    workspace.sync()
    corpus = workspace.corpus()
    assert corpus.count("verb:fall", "site:north") == 2
    assert corpus.resources.iloc[0][["title", "date"]].map(str).tolist() == [
        "Crane",
        "2024-03-05 00:00:00",
    ]
    execute_sql("UPDATE tickets SET body = 'It stood.', revision = 2 WHERE id = 1")
    execute_sql("UPDATE tickets SET body = 'Same revision.' WHERE id = 2")
    execute_sql("DELETE FROM tickets WHERE id = 3")
    assert workspace.sync().iloc[0].tolist() == ["tickets", 0, 1, 1, 0, 0]
    assert get_texts(workspace) == {"tickets#1": "It stood.", "tickets#2": "The ladder fell."}


def test_a_column_gives_the_access_list(database, get_texts):
    execute_sql, workspace = database
    workspace.sync()
    assert (
        list(get_texts(workspace, user="ann"))
        == list(get_texts(workspace, groups="legal"))
        == ["tickets#1", "tickets#2"]
    )
    assert (
        list(get_texts(workspace, user="legal"))
        == list(get_texts(workspace, user=""))
        == ["tickets#2"]
    )
    execute_sql("UPDATE tickets SET acl = '' WHERE id = 1")
    workspace.sync()
    assert list(get_texts(workspace, user="ann")) == ["tickets#2"]


def test_a_join_gives_one_document_and_no_version_notices_every_edit(database, get_texts):
    execute_sql, workspace = database
    workspace.change_source(
        "tickets", discover="SELECT id, acl AS readers FROM tickets WHERE id = 1"
    )
    workspace.sync()
    execute_sql("INSERT INTO tickets VALUES (1, 1, '', 'bo', 'south', NULL, 'It broke.')")
    workspace.sync()
    assert sorted(get_texts(workspace, user="bo")["tickets#1"]) == ["It broke.", "The crane fell."]
    assert workspace.corpus().count("site:north", "site:south") == 2


@pytest.mark.parametrize(
    "statement", ["DROP TABLE tickets", "WITH x AS (SELECT 1) DELETE FROM tickets"]
)
def test_no_statement_changes_the_database(statement, database, get_texts):
    _, workspace = database
    workspace.change_source("tickets", discover=statement)
    with pytest.raises(wb.WorkbenchError, match="discover failed"):
        workspace.sync()
    workspace.change_source("tickets", discover=DISCOVER)
    workspace.sync()
    assert len(get_texts(workspace)) == 3


def test_two_columns_of_one_name_are_refused(database, get_texts):
    _, workspace = database
    workspace.sync()
    discover = "SELECT id, acl AS readers, '*' AS readers FROM tickets"
    workspace.change_source("tickets", discover=discover)
    with pytest.raises(wb.WorkbenchError, match="several columns named 'readers'"):
        workspace.sync()
    assert list(get_texts(workspace, user="bo")) == ["tickets#2"]


def test_parameters_are_bound(database, get_texts):
    _, workspace = database
    workspace.change_source("tickets", parameters={"site": "x' OR '1'='1"})
    workspace.sync()
    assert get_texts(workspace) == {}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"discover": "SELECT id FROM nowhere"}, "nowhere"),
        ({"discover": "SELECT title FROM tickets"}, "column 'id'"),
        ({"discover": "DELETE FROM tickets"}, "discover failed"),
        ({"readers": "typo"}, "no column 'typo'"),
        ({"url": "sqlite:////nowhere/x.db"}, "no file"),
    ],
)
def test_a_source_that_fails_deletes_nothing(settings, message, database, get_texts):
    _, workspace = database
    workspace.sync()
    workspace.change_source("tickets", **settings)
    with pytest.raises(wb.WorkbenchError, match=message):
        workspace.sync()
    assert list(get_texts(workspace)) == ["tickets#1", "tickets#2", "tickets#3"]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_blob_is_converted_as_its_name_says(database, get_texts):
    _, workspace = database
    fetch = "SELECT CAST('text\nAda left.' AS BLOB) AS content, 't.csv' AS name WHERE :id"
    workspace.change_source("tickets", discover="SELECT 1 AS id", fetch=fetch)
    workspace.sync()
    assert get_texts(workspace) == {"tickets#1#1": "Ada left."}


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_the_password_is_never_stored_or_shown(database, monkeypatch):
    execute_sql, workspace = database
    workspace.sync()
    # The server repeats a bad value in its message, and here that value is the password.
    execute_sql(f"UPDATE tickets SET title = '{PASSWORD}' WHERE id = 4")
    workspace.change_source(
        "tickets", discover="SELECT CAST(title AS INT) FROM tickets WHERE id = 4"
    )
    messages = []
    for password, message in [(PASSWORD, r"\*\*\*"), ("s3cr-wrong", "authentication failed")]:
        monkeypatch.setenv("TICKETS_PASSWORD", password)
        with pytest.raises(wb.WorkbenchError, match=message) as caught:
            workspace.sync()
        messages += [*traceback.format_exception(caught.value), workspace.status().to_csv()]
    stored_contents = [path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file()]
    assert "s3cr" not in "".join(messages)
    assert b"s3cr" not in b"".join(stored_contents)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@db/x",
        "postgresql://ann@db/x?password=hunter2",
        "mssql+pyodbc:///?odbc_connect=UID%3Dann%3BPWD%3Dhunter2",
    ],
)
def test_a_url_with_a_password_is_refused_unsaved_and_unshown(url, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="password_env") as caught:
        wb.Workspace(tmp_path).add_source("db", url=url, discover=DISCOVER, fetch=FETCH)
    assert "hunter2" not in str(caught.value)
    assert list(tmp_path.iterdir()) == []


def test_a_renamed_source_keeps_its_documents_until_they_have_their_new_ids(database, get_texts):
    _, workspace = database
    workspace.sync()
    workspace.change_source("tickets", name="cases")
    workspace.sync(fetch=False)
    assert workspace.corpus().count("verb:fall") == 2
    workspace.sync()
    assert list(get_texts(workspace)) == ["cases#1", "cases#2", "cases#3"]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_parameter_may_be_followed_by_a_cast(database, get_texts):
    _, workspace = database
    workspace.change_source(
        "tickets",
        discover="SELECT md5(title) AS id FROM tickets WHERE site = :site::text AND id = 1",
        fetch="SELECT body AS text FROM tickets WHERE md5(title)::uuid = :id::uuid",
    )
    workspace.sync()
    assert list(get_texts(workspace).values()) == ["The crane fell."]


@pytest.mark.parametrize("condition", ["id = 1", "id = :ID", "id = :identifier", "a = b::id"])
def test_a_fetch_statement_that_does_not_bind_id_is_rejected(condition, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="by :id"):
        wb.Workspace(tmp_path).add_source(
            "db", url="sqlite:///a.db", discover=DISCOVER, fetch=f"SELECT 1 WHERE {condition}"
        )


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_rows_are_read_like_those_of_a_table(database):
    _, workspace = database
    workspace.change_source(
        "tickets",
        discover="SELECT 1 AS id, 'a;b' AS Tags, 555 AS phone",
        fetch="SELECT '<p>Fish &amp; chips.</p>' AS text, 'n/a' AS site, 2.0 AS n WHERE :id",
        fields={"tags": "tag", "site": "site", "n": "size"},
        split={"tags": ";"},
        missing="N/A",
    )
    workspace.sync()
    [document] = workspace.corpus().documents
    assert (document.text, document.fields) == ("Fish & chips.", {"tag": ["a", "b"], "size": ["2"]})
