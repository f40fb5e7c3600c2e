"""Output files: CSV, Saffron XML, and a directory with all results of a corpus."""

from workbench.writers.csv import to_csv
from workbench.writers.directory import export
from workbench.writers.saffron import to_xml

__all__ = ["export", "to_csv", "to_xml"]
