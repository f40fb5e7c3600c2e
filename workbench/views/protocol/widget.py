"""The kernel's half of the widget protocol. `assets/protocol.js` is the browser's half.

The browser sends requests, each naming a method. The kernel replaces its immutable state, renders
HTML panels from it, and replies. Typed text and the focus belong to the browser alone.
"""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import anywidget
import pydantic
import traitlets
from markupsafe import Markup

from workbench.core.errors import WorkbenchError, format_error
from workbench.core.rendering import render_template
from workbench.views.protocol.drafts import DraftStore
from workbench.views.theme import read_assets

#: The first part of every widget's script and style sheet.
PROTOCOL_SCRIPT = read_assets("files.js", "morph.js", "keyboard.js", "connection.js", "protocol.js")
PROTOCOL_STYLE = read_assets("base.css", "protocol.css")


class DeferredPanel(NamedTuple):
    """A slow panel. `render` runs after the first paint, and again when `cache_key` changes."""

    cache_key: Hashable
    render: Callable[[], str]


class Download(NamedTuple):
    """A return value that makes the browser save a file."""

    file_name: str
    content: bytes


class StatefulWidget[State: pydantic.BaseModel](anywidget.AnyWidget):
    """A widget whose panels, undo history and draft all derive from one immutable state.

    A subclass implements `render_panels` and `describe_draft`, and changes its state only through
    `commit_state` and `undo_state`.

    Parameters
    ----------
    state
        The initial state: a frozen pydantic model that can be serialized as JSON.
    draft_key
        Identifies the drafts of earlier runs, as from `build_draft_key`.
    """

    #: The methods that the browser may call. An action clears the last error; a query does not.
    ACTIONS: ClassVar[frozenset[str]] = frozenset()
    QUERIES: ClassVar[frozenset[str]] = frozenset()

    # Traits rather than messages, so that a reloaded page is painted even while the kernel is busy.
    _panels = traitlets.Dict().tag(sync=True)
    _pending_panels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    error = traitlets.Unicode(help="The error message that the widget shows, if any.")

    def __init__(self, state: State, draft_key: str) -> None:
        super().__init__()
        # JupyterLab delivers messages on a subshell thread, concurrently with running cells.
        self._state_lock = threading.RLock()
        self._history: tuple[State, ...] = (state,)
        self._deferred_panels: dict[str, DeferredPanel] = {}
        self._rendered_keys: dict[str, Hashable] = {}
        self._has_browser = False
        self._draft_store = DraftStore(draft_key)
        self._draft_warning = ""
        self._offered_drafts = self._load_drafts()
        self.refresh_panels()
        self.on_msg(self._handle_request)

    def render_panels(self) -> Mapping[str, str | DeferredPanel]:
        """Return the HTML for `state` by panel name, or raise `WorkbenchError` to reject it.

        The panel ``"root"`` is the whole widget. Any panel may contain ``data-panel="name"``
        elements, which the other panels fill.
        """
        raise NotImplementedError

    def describe_draft(self, state: State) -> str | None:
        """Return a phrase such as "3 edits" for `state`, or None if it has nothing to restore."""
        raise NotImplementedError

    @property
    def state(self) -> State:
        """The current state."""
        return self._history[-1]

    @property
    def can_undo(self) -> bool:
        """Whether `undo_state` has a state to return to."""
        return len(self._history) > 1

    def commit_state(self, state: State, *, is_undoable: bool = True) -> None:
        """Make `state` current. If rendering raises, the previous state remains.

        Without `is_undoable`, `state` replaces the current entry of the history.
        """
        with self._state_lock:
            is_new_entry = is_undoable and state != self.state
            self._set_history((*(self._history if is_new_entry else self._history[:-1]), state))

    def undo_state(self) -> None:
        """Return to the previous entry of the history, if there is one."""
        with self._state_lock:
            self._set_history(self._history[:-1] or self._history)

    def refresh_panels(self) -> None:
        """Render the current state again, after a change to something outside it."""
        with self._state_lock:
            panels = self.render_panels()
            self._deferred_panels = {
                name: panel for name, panel in panels.items() if isinstance(panel, DeferredPanel)
            }
            self._rendered_keys = {
                name: cache_key
                for name, cache_key in self._rendered_keys.items()
                if name in self._deferred_panels
            }
            # A deferred panel retains its previous HTML, dimmed, until it is rendered again.
            self._publish_panels(
                {
                    name: str(panel) if isinstance(panel, str) else self._panels.get(name, "")
                    for name, panel in panels.items()
                }
            )

    def get_panel(self, name: str) -> str:
        """Return the HTML of the panel `name`, rendering it first if it is pending."""
        with self._state_lock:
            if name in self._pending_panels:
                panel = self._deferred_panels[name]
                try:
                    html = panel.render()
                except (Exception, KeyboardInterrupt) as error:
                    html = Markup('<p class="wb-error">{}</p>').format(_format_failure(error))
                self._rendered_keys[name] = panel.cache_key
                self._publish_panels(self._panels | {name: str(html)})
            return self._panels[name]

    def restore_draft(self, draft_id: str) -> None:
        """Make the offered draft `draft_id` the current state, as an undoable step."""
        if draft_id in self._offered_drafts:
            self.commit_state(self._offered_drafts[draft_id][1])
            self._offered_drafts = {}
            if self._has_browser and not self._draft_warning:
                self._draft_store.delete_draft(draft_id)

    def discard_drafts(self) -> None:
        """Delete the offered drafts."""
        for draft_id in self._offered_drafts:
            self._draft_store.delete_draft(draft_id)
        self._offered_drafts = {}

    def _set_history(self, history: tuple[State, ...]) -> None:
        previous_history, self._history = self._history, history
        self.error = ""
        try:
            self.refresh_panels()
        except BaseException:
            self._history = previous_history
            raise
        self.update_draft()

    def update_draft(self) -> None:
        """Save the current state as a draft, or delete the draft if there is nothing to restore."""
        if not self._has_browser:
            return  # Code that drives a widget that nobody sees can simply be run again.
        try:
            if self.describe_draft(self.state) is None:
                self._draft_store.delete_draft(self._draft_store.draft_id)
            else:
                self._draft_store.save_draft(self.state.model_dump_json().encode())
            self._draft_warning = ""
        except OSError as error:
            self._draft_warning = f"No draft was saved, so a restart loses this work: {error}"

    def _load_drafts(self) -> dict[str, tuple[str, State]]:
        """Return the label and state of each distinct draft that differs from the initial state."""
        drafts, distinct_states = {}, [self.state]
        for draft in self._draft_store.load_drafts():
            try:
                state = type(self.state).model_validate_json(draft.content)
                description = self.describe_draft(state)
            except ValueError:
                continue  # It was written by another version.
            if description and state not in distinct_states:
                drafts[draft.draft_id] = f"{description} ({draft.modified_time:%d %b %H:%M})", state
                distinct_states.append(state)
        return drafts

    def _publish_panels(self, panels: dict[str, str]) -> None:
        status_html = render_template(
            "views/assets/status.html",
            error=self.error,
            draft_warning=self._draft_warning,
            draft_labels={key: label for key, (label, _) in self._offered_drafts.items()},
        )
        with self.hold_sync():
            self._panels = panels | {"status": status_html}
            self._pending_panels = [
                name
                for name, panel in self._deferred_panels.items()
                if name not in self._rendered_keys or self._rendered_keys[name] != panel.cache_key
            ]

    def _handle_request(self, _widget: Any, request: Any, _buffers: Sequence[bytes]) -> None:
        """Run a request from the browser, and always reply, since the browser waits."""
        reply: dict[str, Any] = {"id": request["id"], "error": None}
        buffers = []
        with self._state_lock, self.hold_sync():
            self._has_browser = True
            try:
                value = self._call_method(
                    request["action"], request.get("arguments", []), request.get("keywords", {})
                )
                if isinstance(value, Download):
                    reply["file_name"], buffers = value.file_name, [value.content]
                elif request["action"] in self.QUERIES:
                    reply["value"] = value
            except (Exception, KeyboardInterrupt) as error:
                # A traceback would go to JupyterLab's log console, which is hidden by default.
                self.error = reply["error"] = _format_failure(error)
            self._publish_panels(self._panels)
        self.send(reply, buffers)

    def _call_method(self, name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if name in self.ACTIONS | {"restore_draft", "discard_drafts"}:
            self.error = ""
        elif name == "render_pending_panel":
            return self._pending_panels and self.get_panel(self._pending_panels[0])
        elif name not in self.QUERIES:
            raise WorkbenchError(f"There is no action {name!r}.")
        return getattr(self, name)(*arguments, **keywords)


def _format_failure(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Nothing was changed."
    return format_error(error)
