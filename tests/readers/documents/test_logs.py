import pytest

import workbench as wb


@pytest.mark.parametrize("name", ["a.log", "a.txt", "syslog", "a.log.1"])
@pytest.mark.parametrize(
    "line",
    [
        "Jun  1 09:00:0{} web sshd[41]: Connection closed. Retrying the login",
        '10.0.0.{} - - [01/Jun/2023:09:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl/8.0"',
        'level=info msg="disk is full" attempt={}',
        "[2023-06-01 09:00:0{}] app.ERROR: the disk is full",
        "2023-06-01 09:00:0{} - Scheduler: the disk is full",
        "[09:00:0{}] INFO: the disk is full",
        "WARNING:root:the disk {} is full",
        "[    1.00000{}] usb 1-1: new device found",
    ],
)
def test_each_line_is_a_block(read_file, name, line):
    lines = [line.format(number) for number in range(4)]
    [document] = read_file(name, "\n".join(lines)).documents
    assert (document.route, document.text.split("\n\n")) == ("log", lines)


def test_each_line_is_one_segment(tmp_path):
    lines = ["09:00:00 The link is down. We retry.", "Traceback follows", "at a.b(C.java:1)"]
    (tmp_path / "a.log").write_text(f"\x1b[31m{lines[0]}\x1b[0m\n{lines[1]}\n\t{lines[2]}\n")
    assert wb.ingest(tmp_path).segments["text"].tolist() == lines


@pytest.mark.parametrize("name", ["a.txt", "voyage.log"])
def test_wrapped_prose_is_not_a_log(read_file, name):
    text = (
        "At 09:00:00 we left the\nharbour and sailed north\nuntil the wind fell and\nwe anchored."
    )
    assert read_file(name, text).documents[0].text == text


def test_a_log_file_needs_no_times(read_file):
    assert read_file("a.log", "Loading settings\nnode-4 is down\n").documents[0].route == "log"


def test_a_narrative_with_times_is_not_a_log(read_file):
    text = "At 09:00:05 it fell. We ran.\nBy 09:02:10 it sank.\nHelp came at 09:30:00.\n"
    assert read_file("a.txt", text).documents[0].route == "text"


def test_a_banner_may_precede_the_entries(read_file):
    text = "-- Journal begins --\n" + "Jun 01 09:00:00 web sshd[41]: closed\n" * 4
    assert read_file("a.txt", text).documents[0].route == "log"
