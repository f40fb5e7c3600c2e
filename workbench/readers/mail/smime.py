"""Extraction of the content of an S/MIME signature. The signature is not verified."""

lazy from asn1crypto import cms

from workbench.core.errors import WorkbenchError

SMIME_FILENAME = "smime.p7m"
_ASN1_SEQUENCE_TAG = b"\x30"


def extract_signed_content(data: bytes) -> bytes:
    """Return the content that a ``.p7m`` part signs.

    Parameters
    ----------
    data
        A PKCS #7 structure, or the MIME entity that Outlook stores for a clear-signed message.

    Returns
    -------
    bytes
        A MIME entity, or the signed file of an attachment.

    Raises
    ------
    WorkbenchError
        If the content is encrypted, or `data` is corrupt.
    """
    if not data.startswith(_ASN1_SEQUENCE_TAG):
        return data
    try:
        content_info = cms.ContentInfo.load(data)
        if content_info["content_type"].native == "signed_data":
            return content_info["content"]["encap_content_info"]["content"].native or b""
    except (ValueError, TypeError) as error:
        raise WorkbenchError("The mail's S/MIME structure is corrupt.") from error
    raise WorkbenchError("The mail is encrypted. Decrypt and save it in a mail program first.")
