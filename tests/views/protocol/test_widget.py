"""The kernel's half of the protocol, on a widget that holds a list of words."""

import os
import stat

import pydantic
import pytest
from lxml import html

import workbench as wb
from workbench.views.protocol import drafts
from workbench.views.protocol.widget import DeferredPanel, StatefulWidget


class WordState(pydantic.BaseModel, frozen=True):
    words: tuple[str, ...] = ()


class WordWidget(StatefulWidget[WordState]):
    ACTIONS = frozenset({"add_word", "undo_state"})

    def __init__(self):
        self.render_count = 0
        super().__init__(WordState(), "words")

    def add_word(self, word):
        self.commit_state(WordState(words=(*self.state.words, word)))

    def render_panels(self):
        if "invalid" in self.state.words:
            raise wb.WorkbenchError("'invalid' is not allowed.")
        first_word = self.state.words[:1]
        return {"root": " ".join(self.state.words), "slow": DeferredPanel(first_word, self.run_job)}

    def run_job(self):
        self.render_count += 1
        return self.state.words[0]

    def describe_draft(self, state):
        return "+".join(state.words) or None


def list_draft_ids(widget):
    status = html.fromstring(f"<div>{widget.get_panel('status')}</div>")
    return status.xpath("//input/@value | //option/@value")


def test_a_rejected_state_changes_nothing_but_the_error(send_request):
    widget = WordWidget()
    send_request(widget, "add_word", "a")
    assert "'invalid'" in send_request(widget, "add_word", "invalid")["error"]
    assert "not allowed" in widget.get_panel("status")
    assert widget.get_panel("root") == "a"
    send_request(widget, "undo_state")
    assert (widget.state.words, widget.can_undo, widget.error) == ((), False, "")


def test_the_browser_can_call_only_declared_methods(send_request):
    assert "'close'" in send_request(WordWidget(), "close")["error"]


def test_a_deferred_panel_is_rendered_on_request_and_once_per_key(send_request):
    widget = WordWidget()
    widget.add_word("a")
    assert widget.render_count == 0
    send_request(widget, "render_pending_panel")
    widget.add_word("b")
    assert (widget.get_panel("slow"), widget.render_count) == ("a", 1)


def test_a_failing_deferred_panel_shows_its_error():
    assert "IndexError" in WordWidget().get_panel("slow")


def test_a_draft_survives_edits_in_a_later_run_until_it_is_restored(send_request):
    send_request(WordWidget(), "add_word", "first")
    send_request(WordWidget(), "add_word", "second")
    widget = WordWidget()
    _, older_id = list_draft_ids(widget)
    send_request(widget, "restore_draft", older_id)
    assert (widget.state.words, list_draft_ids(widget)) == (("first",), [])

    widget = WordWidget()
    assert len(list_draft_ids(widget)) == 2
    send_request(widget, "discard_drafts")
    assert list_draft_ids(WordWidget()) == []


def test_no_draft_remains_without_a_browser_or_after_an_undo(send_request, draft_root):
    WordWidget().add_word("a")
    widget = WordWidget()
    send_request(widget, "add_word", "a")
    send_request(widget, "undo_state")
    assert not list(draft_root.rglob("*.json"))


@pytest.mark.skipif(os.name != "posix", reason="Permission bits are POSIX only.")
def test_drafts_are_private_and_limited_in_number(send_request, draft_root):
    for index in range(drafts.MAX_DRAFT_COUNT + 2):
        send_request(WordWidget(), "add_word", str(index))
    paths = list(draft_root.rglob("*.json"))
    assert len(paths) == drafts.MAX_DRAFT_COUNT
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}


def test_a_corrupt_draft_is_not_offered(send_request, draft_root):
    send_request(WordWidget(), "add_word", "a")
    next(draft_root.rglob("*.json")).write_text("{")
    assert list_draft_ids(WordWidget()) == []


def test_a_draft_that_cannot_be_written_is_reported_and_the_edit_applies(send_request, draft_root):
    draft_root.write_text("not a directory")
    widget = WordWidget()
    send_request(widget, "add_word", "a")
    assert widget.state.words == ("a",)
    assert "No draft was saved" in widget.get_panel("status")


def test_the_draft_key_is_unchanged_when_a_directory_gains_a_file(tmp_path):
    keys = []
    for name in ("a1.txt", "a2.txt", "b.txt"):
        (tmp_path / name).write_text("Ice.")
        keys.append(drafts.build_draft_key("explorer", wb.ingest(tmp_path, template="WS XML Raw")))
    assert keys[1] == keys[2]
