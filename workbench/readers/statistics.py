"""Totals over all files of one call, for the summary."""

from dataclasses import dataclass, field

from workbench.readers.content import Content
from workbench.readers.options import ReadOptions


@dataclass
class ReadStatistics:
    """The facts that many files share, which are reported once rather than per file."""

    quoted_character_count: int = 0
    quoting_mail_count: int = 0
    unmapped_xml_count: int = 0
    file_ids_by_encoding: dict[str, list[str]] = field(default_factory=dict)

    def add_content(self, content: Content) -> None:
        """Count what was omitted from `content`, or could not be mapped to records."""
        self.quoted_character_count += content.quoted_character_count
        self.quoting_mail_count += bool(content.quoted_character_count)
        self.unmapped_xml_count += content.route == "fallback" and not content.errors

    def add_encoding(self, file_id: str, encoding: str) -> None:
        """Record that a non-Unicode `encoding` was detected."""
        self.file_ids_by_encoding.setdefault(encoding, []).append(file_id)

    def format_notes(self, options: ReadOptions) -> list[str]:
        """Return one note per fact."""
        notes = [
            f"Decoded as {encoding}: {file_ids[0]}"
            + (f" and {len(file_ids) - 1:,} more" if file_ids[1:] else "")
            + ". If letters look wrong, pass encoding=."
            for encoding, file_ids in self.file_ids_by_encoding.items()
        ]
        if self.quoted_character_count:
            notes.append(
                "Quoted replies and header blocks were not counted: "
                f"{self.quoted_character_count:,} characters in {self.quoting_mail_count:,} of the "
                "mails. To count them, pass keep_quoted=True."
            )
        if self.unmapped_xml_count:
            record_option = f" as record={options.record!r}" if options.record else ""
            notes.append(
                f"XML files in which no records were found{record_option}, each read as one text: "
                f"{self.unmapped_xml_count:,}. To map them, pass record= or transforms=."
            )
        return notes
