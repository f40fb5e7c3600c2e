"""Real JupyterLab on loopback, driven through headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

DATA_DIRECTORY = Path(__file__).parents[2] / "data"
TIMEOUT_SECONDS = 120  # A kernel starts slowly on a busy machine.
JUPYTERLAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
    "@jupyterlab/apputils-extension/themes": {"adaptive-theme": True},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}
DIRECTORY_VARIABLES = {
    "JUPYTER_CONFIG_DIR": "config",
    "JUPYTER_DATA_DIR": "data",
    "JUPYTER_RUNTIME_DIR": "runtime",
    "JUPYTERLAB_SETTINGS_DIR": "settings",
    "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    "IPYTHONDIR": "ipython",
    "XDG_STATE_HOME": "state",
}
DELAY_CODE = """
import time, ipywidgets
def handle_after_delay(widget, *arguments):
    time.sleep({seconds})
    widget._msg_callbacks(widget, *arguments)
ipywidgets.Widget._handle_custom_msg = handle_after_delay
"""


class Notebook:
    """An open notebook. `page` is its Playwright page, and `directory` its working directory."""

    def __init__(self, page, directory):
        self.page, self.directory = page, directory

    def run_all_cells(self):
        self._run_command("notebook:run-all-cells")

    def run_cell(self, index):
        self.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
        self._run_command("notebook:run-cell")

    def run_code(self, code):
        """Run `code` in the kernel, outside any cell, and return what it prints."""
        output, status = self.page.evaluate(
            """async (code) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const future = kernel.requestExecute({ code });
                let output = "";
                future.onIOPub = ({ content }) => void (output += content.text ?? "");
                const reply = await future.done;
                return [reply.content.evalue ?? output, reply.content.status];
            }""",
            code,
        )
        assert status == "ok", output
        return output.strip()

    def set_kernel_delay(self, seconds):
        """Make the kernel sleep before it handles each request from a widget."""
        self.run_code(DELAY_CODE.format(seconds=seconds))

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def shut_down_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")

    def reload_page(self):
        """Save the notebook, and load it again. A running kernel is unaffected."""
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        self.page.reload()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )

    def wait_until_idle(self):
        """Wait until a widget is shown, and none has a request in flight or a pending panel."""
        expect(self.page.locator(".wb-widget").first).to_be_visible()
        expect(self.page.locator(".wb-widget[aria-busy=true]")).to_have_count(0)

    def click_at(self, locator, x_fraction=0.5, y_fraction=0.5, **options):
        """Click at coordinates within `locator`, whichever element is on top there."""
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        x, y = box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]
        self.page.mouse.click(x, y, **options)

    def _run_command(self, command):
        self.page.evaluate("(command) => jupyterapp.commands.execute(command)", command)
        outputs = self.page.locator("[data-mime-type$='jupyter.stderr']").all_inner_texts()
        assert not [output for output in outputs if "Traceback" in output]


# Not session-scoped: while Playwright is open, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        system_path = shutil.which("chromium") or shutil.which("chromium-browser")
        executable_path = system_path or playwright.chromium.executable_path
        if not Path(executable_path).exists():
            stop_test = pytest.fail if os.environ.get("CI") else pytest.skip
            stop_test("Chromium is not installed: try `playwright install chromium`.")
        expect.set_options(timeout=TIMEOUT_SECONDS * 1000 / 3)
        chromium = playwright.chromium.launch(executable_path=executable_path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def jupyter_server(tmp_path_factory):
    """A server with its own settings and drafts."""
    home, root_directory = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks")
    for name, values in JUPYTERLAB_SETTINGS.items():
        path = home / "settings" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    directories = {variable: str(home / name) for variable, name in DIRECTORY_VARIABLES.items()}
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser"
    offline_options = "--LabApp.extension_manager=readonly --LabApp.news_url=None"
    with (home / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options.split(), *offline_options.split()],
            cwd=root_directory,
            env=os.environ | directories | {"JUPYTER_TOKEN": token},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        # The page that opens a browser is written after the file that has the address.
        while not list(home.glob("runtime/jpserver-*-open.html")):
            is_starting = process.poll() is None and time.monotonic() < deadline
            assert is_starting, (home / "log").read_text()
            time.sleep(0.1)
        url = json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())["url"]
        yield SimpleNamespace(url=url, token=token, root_directory=root_directory)
    finally:
        process.terminate()
        process.wait(TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def open_notebook(browser, jupyter_server):
    """Return `open_notebook(*cells, theme="light", size=(1280, 720))`, which runs the cells.

    Each notebook has a directory of its own with a copy of data/, and stays open for the module.
    It is an error if a cell or a widget's script raises, or the page contacts another server.
    """
    contexts, outside_urls, script_errors = [], [], []

    def abort_request(route):
        outside_urls.append(route.request.url)
        route.abort()

    def open_with_cells(*cells, theme="light", size=(1280, 720)):
        name = f"notebook-{len(list(jupyter_server.root_directory.iterdir()))}"
        directory = jupyter_server.root_directory / name
        shutil.copytree(DATA_DIRECTORY, directory / "data")
        content = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        )
        nbformat.write(content, directory / "test.ipynb")

        viewport = {"width": size[0], "height": size[1]}
        context = browser.new_context(viewport=viewport, color_scheme=theme)
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        context.route(lambda url: not url.startswith(jupyter_server.url), abort_request)
        page = context.new_page()
        page.on("pageerror", lambda error: script_errors.append(error.stack or ""))
        path = f"lab/workspaces/{name}/tree/{name}/test.ipynb"
        page.goto(f"{jupyter_server.url}{path}?token={jupyter_server.token}")
        notebook = Notebook(page, directory)
        notebook.wait_for_kernel()
        page.evaluate("jupyterapp.shell.collapseLeft()")
        notebook.run_all_cells()
        return notebook

    yield open_with_cells
    for context in contexts:
        context.close()
    assert not outside_urls
    # A widget's script is loaded from a blob URL, unlike JupyterLab's own.
    assert not [stack for stack in script_errors if "blob:" in stack]
