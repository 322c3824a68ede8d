"""Turns bytes into text, however an editor saved them."""

from typing import NamedTuple


class Decoded(NamedTuple):
    raw: str
    """The text as saved, without its byte-order mark."""
    encoding: str
    bom: bytes

    @property
    def text(self) -> str:
        """With `\\n` line ends, and without NULs, which could hide a secret or a privacy mark from its pattern."""
        return self.raw.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")

    @property
    def is_guess(self) -> bool:
        return self.encoding != "utf-8" and not (self.bom and self.encoding.startswith("utf"))

    @property
    def is_binary(self) -> bool:
        return self.raw.count("\0") > 2 + len(self.raw) / 100


def decoded(data: bytes) -> Decoded:
    # Too slow to import for the hook that runs on every tool call.
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # It warns of lost characters even in an empty file.
    result = UnicodeDammit(data, user_encodings=["utf-8"])
    bom = data[: len(data) - len(result.markup)]
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8", bom)


def decode(data: bytes) -> str:
    return decoded(data).text
