"""From a file's bytes to UTF-8, which is what pandas parses."""

import charset_normalizer

from clustval.runtime.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text in UTF-8, and the encoding that it had: the one named, or a usual one."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode(), encoding
        except LookupError as error:
            raise InputError(f"There is no text encoding {encoding!r}.") from error
    # With no chunk to score as prose: by that measure, prices in UTF-8 pass for cp1252.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS
    ).best()
    if match is None or str(match).count("\0", 0, 20) > 4:
        raise InputError("It is not text in a usual encoding. Name its own with --encoding.")
    is_ready = match.encoding == "utf_8" and not match.bom
    return content if is_ready else str(match).encode(), match.encoding
