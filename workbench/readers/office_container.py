"""The container of an Office file: decryption, and the limit on its expanded size."""

import io
import zipfile

lazy import msoffcrypto
lazy from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

from workbench.core.errors import WorkbenchError
from workbench.core.validation import as_list
from workbench.readers.archives import CORRUPTION_ERRORS, ENCRYPTED_MESSAGE
from workbench.readers.expansion_limit import ExpansionLimit
from workbench.readers.options import ReadOptions

OLE_MAGIC = b"\xd0\xcf\x11\xe0"
ZIP_MAGIC = b"PK"
#: Excel encrypts a workbook that is only protected from editing with this fixed password.
_READ_ONLY_PASSWORD = "VelvetSweatshop"


def prepare_office_file(data: bytes, options: ReadOptions) -> bytes:
    """Return an Office or OpenDocument file without its encryption.

    Raises
    ------
    WorkbenchError
        If none of `options.passwords` fits, or the file is corrupt or exceeds its expansion limit.
    """
    if data.startswith(OLE_MAGIC):
        data = _decrypt_file(data, as_list(options.passwords))
    if data.startswith(ZIP_MAGIC):
        try:
            entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
        except CORRUPTION_ERRORS as error:
            raise WorkbenchError("The file is corrupt or truncated.") from error
        limit = ExpansionLimit.from_file_size(len(data), options.max_bytes)
        limit.reserve_bytes(sum(entry.file_size for entry in entries))
    return data


def _decrypt_file(data: bytes, passwords: list[str]) -> bytes:
    try:
        office_file = msoffcrypto.OfficeFile(io.BytesIO(data))
        if not office_file.is_encrypted():
            return data
    except Exception:  # An unknown container: the format's own parser reports the cause.
        return data
    for password in (*passwords, _READ_ONLY_PASSWORD):
        try:
            office_file.load_key(password=password)
            office_file.decrypt(plaintext := io.BytesIO())
            return plaintext.getvalue()
        except DecryptionError, InvalidKeyError:
            continue
    raise WorkbenchError(ENCRYPTED_MESSAGE)
