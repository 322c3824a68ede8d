"""Bytes as editors save them, into text."""


def decode(data: bytes) -> str:
    """Text with `\\n` line ends and no byte-order mark."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        text = str(from_bytes(data).best() or data.decode("cp1252", errors="replace"))
    return text.replace("\r\n", "\n").replace("\r", "\n")
