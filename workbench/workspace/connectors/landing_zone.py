"""The landing zone: a directory in which each file belongs to one entity of one provider."""

import re
from collections import defaultdict
from datetime import datetime

from workbench.core.errors import Problem, WorkbenchError
from workbench.readers import InputFile
from workbench.workspace.config.patterns import compile_regex
from workbench.workspace.config.settings import EntitySettings
from workbench.workspace.config.source import Source
from workbench.workspace.config.workspace_config import WorkspaceConfig
from workbench.workspace.connectors.base import Item, ScanResult
from workbench.workspace.connectors.directory import DirectoryConnector

#: A day such as 20240305 or 2024_03_05, which a time of four or six digits may follow.
_COMPACT_DAY = re.compile(r"(?<!\d)([12]\d{3})[_.]?(\d\d)[_.]?(\d\d)(?=\D|$|\d{4}(\d\d)?(?!\d))")


class LandingZoneConnector(DirectoryConnector):
    """The files at ``provider/entity/file`` or ``provider/entity/year/month/day/file``."""

    def __init__(self, source: Source, config: WorkspaceConfig, *, is_watching: bool) -> None:
        super().__init__(source, config, is_watching=is_watching)
        self._entities_by_directory: dict[str, list[EntitySettings]] = defaultdict(list)
        for entity in source.entities.values():
            directory = f"{entity.provider}/{entity.directory or entity.name}"
            self._entities_by_directory[directory.lower()].append(entity)

    def scan_source(self) -> ScanResult:
        result = super().scan_source()
        for key in list(result.versions):
            try:
                self._parse_key(key)
            except WorkbenchError as error:
                del result.versions[key]
                result.problems.append(Problem(key, "discover", f"{error} It stays where it is."))
        return result

    def describe_item(self, key: str) -> Item:
        entity, date = self._parse_key(key)
        fields = {"provider": entity.provider, "entity": entity.name}
        return super().describe_item(key)._replace(entity=entity.label, fields=fields, date=date)

    def _parse_key(self, key: str) -> tuple[EntitySettings, datetime | None]:
        """Return a file's entity and date. Raise unless exactly one entity matches."""
        *directory_names, file_name = key.split("/")
        if len(directory_names) not in (2, 5):
            raise WorkbenchError(
                "Its path is neither provider/entity/file nor provider/entity/year/month/day/file."
            )
        directory = "/".join(directory_names[:2])
        candidates = self._entities_by_directory.get(directory.lower())
        if not candidates:
            raise WorkbenchError(f"No entity has the folder {directory}.")
        matches = [
            entity for entity in candidates if compile_regex(entity.pattern).search(file_name)
        ]
        if len(matches) > 1:
            names = ", ".join(entity.name for entity in matches)
            raise WorkbenchError(f"Its name matches several entities: {names}.")
        if not matches:
            patterns = ", ".join(entity.pattern for entity in candidates)
            raise WorkbenchError(f"Its name matches no entity's pattern: {patterns}.")
        return matches[0], _parse_date("/".join(directory_names[2:]), file_name)


def _parse_date(date_path: str, file_name: str) -> datetime | None:
    if not date_path:
        name_with_iso_day = _COMPACT_DAY.sub(r"\1-\2-\3 ", file_name)
        return InputFile(file_name, file_name, b"", name=name_with_iso_day).date_in_name
    try:
        return datetime.strptime(date_path, "%Y/%m/%d")
    except ValueError:
        raise WorkbenchError(f"{date_path} is not a valid year/month/day.") from None
