"""``workbench lab``: copy the notebooks and sample data, and open JupyterLab on them."""

import argparse
import os
import shutil
import subprocess
import sys
import webbrowser
from pathlib import Path

from workbench.cli.arguments import Subparsers, add_subcommand

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def add_commands(subparsers: Subparsers) -> None:
    description = "open the tour in JupyterLab, next to the sample data"
    parser = add_subcommand(subparsers, "lab", run_lab, description)
    parser.add_argument(
        "directory",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIRECTORY",
        help="gets notebooks/, data/ and docs/; nothing is overwritten (default: here)",
    )
    parser.add_argument("--port", type=int, help="the port to try first (default: 8888)")
    parser.add_argument(
        "--ip", help="the address to listen on; a container needs 0.0.0.0 (default: localhost)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run_lab(options: argparse.Namespace) -> None:
    directory = options.directory.expanduser().resolve()
    if copied_paths := copy_samples(directory):
        print(
            f"Copied {len(copied_paths)} notebooks, samples and pages to {directory}.", flush=True
        )
    command = [
        *(sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={directory}"),
        "--LabApp.default_url=/lab/tree/notebooks/tour.ipynb",
        *(f"--{name}={value}" for name in ("port", "ip") if (value := getattr(options, name))),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    if options.no_browser or not _has_browser():
        command.append("--no-browser")
    if os.name == "posix":
        os.execv(sys.executable, command)  # So that Ctrl-C and signals go straight to Jupyter.
    raise SystemExit(subprocess.call(command))


def copy_samples(directory: Path) -> list[Path]:
    """Copy the notebooks, samples and manual pages that `directory` lacks, and return them."""
    # A wheel contains them inside the package; in a checkout they are beside it.
    samples = _PACKAGE_DIRECTORY / "samples"
    samples = samples if samples.is_dir() else _PACKAGE_DIRECTORY.parent
    copied_paths = []
    patterns = "notebooks/*.ipynb", "data/**/*", "docs/**/*"
    for source in sorted(path for pattern in patterns for path in samples.glob(pattern)):
        target = directory / source.relative_to(samples)
        if source.is_file() and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            copied_paths.append(shutil.copyfile(source, target))
    return copied_paths


def _has_browser() -> bool:
    # Without a display, `webbrowser` would take over the terminal with a text browser.
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        return False
    try:
        return bool(webbrowser.get())
    except webbrowser.Error:
        return False
