"""From bytes to UTF-8 text."""

import re

from groundswell.errors import InputError, listing

MAX_LINE = 2**24
_SAMPLE = 2**16  # bytes that show the encoding
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WINDOWS = [f"cp{page}" for page in (*range(1250, 1258), 932, 949)] + ["gb18030", "big5"]
# A few names say little about their language, so it counts how often a code page is met.
_COMMONNESS: dict[str | None, float] = {
    "Windows-1252": 1.5,
    "Windows-1254": 1.4,
    "Windows-1257": 0.5,
}
_CLOSE = 2 / 3  # of the likeliest encoding's score; a rival above this may well be the right one
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_END_OF_FILE = b"\x1a"  # as DOS programs mark it


def as_utf8(data: bytes, name: str, encoding: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8 with plain line feeds, and the encoding that it came in."""
    is_wide = b"\0" in data[:_SAMPLE]
    if encoding is None and data.isascii() and not is_wide:
        encoding = "ascii"
    else:
        encoding = encoding or _detect_encoding(data, name, is_wide)
        data = _recoded(data, name, encoding)
    if b"\0" in data:
        raise InputError(f"{name} is not a text file: it holds NUL bytes. Save it as CSV.")
    data = _with_line_feeds(data)
    return data.removesuffix(_END_OF_FILE), str(encoding)


def _detect_encoding(data: bytes, name: str, is_wide: bool) -> str | None:
    import chardet

    # Plain ASCII says nothing about the encoding, so the sample starts where something does.
    telling = None if is_wide else _BEYOND_ASCII.search(data)
    start = max(0, telling.start() - 64) if telling else 0
    sample = data[start : start + _SAMPLE]
    ranked = chardet.detect_all(sample, True, include_encodings=_UNICODE + _WINDOWS)
    scores = {
        each["encoding"]: each["confidence"] * _COMMONNESS.get(each["encoding"], 1)
        for each in ranked
    }
    best = max(scores, key=scores.__getitem__)
    close = [page for page, score in scores.items() if page and score > _CLOSE * scores[best]]
    if len(close) > 1 and not is_wide:
        _require_one_reading(sample, name, close)
    return best


def _require_one_reading(sample: bytes, name: str, encodings: list[str]) -> None:
    for word in re.findall(rb"\w*[\x80-\xff][\w\x80-\xff]*", sample):
        readings = {word.decode(encoding, "replace"): encoding for encoding in encodings[::-1]}
        if len(readings) > 1:
            choices = " or ".join(f"{listing([text])} ({page})" for text, page in readings.items())
            raise InputError(
                f"{name} is not UTF-8, and one of its words could be {choices}. Name the encoding "
                "with encoding= (--encoding), or save the file as CSV in UTF-8."
            )


def _recoded(data: bytes, name: str, encoding: str | None) -> bytes:
    try:
        return data.decode(encoding or "").removeprefix("\ufeff").encode()
    except (LookupError, UnicodeError):
        raise InputError(
            f"{name} cannot be read as {encoding or 'any kind of'} text. Save it as CSV in "
            "UTF-8, or name its encoding with encoding= (--encoding)."
        ) from None


def _with_line_feeds(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    if data.count(b"\r") == data.count(b"\r\n"):
        return data.translate(None, b"\r")  # far quicker than replacing
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def check_lines(data: bytes, name: str) -> None:
    start = 0
    while len(data) - start > MAX_LINE:
        start = data.rfind(b"\n", start, start + MAX_LINE) + 1
        if not start:
            raise InputError(
                f"{name} has a line of more than {MAX_LINE // 2**20} MB, which is the limit. "
                "A table needs one row per line."
            )


def unfenced(text: bytes) -> bytes:
    """Only what stands between lines of three backticks, as in a chat. Lines keep their numbers."""
    opening = re.search(rb"(?m)^ *```\w* *$", text[:_SAMPLE])
    if not opening or text.count(b'"', 0, opening.start()) % 2:
        return text
    closing = re.compile(rb"(?m)^ *``` *$").search(text, opening.end())
    empty_lines = b"\n" * text.count(b"\n", 0, opening.end())
    return empty_lines + text[opening.end() : closing.start() if closing else None]
