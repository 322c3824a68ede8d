import pytest

from oxflow_brain.reading.files import read_data
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode, decoded

HEAD = "---\nauthor: ada\n---\n\n# TL;DR\n\n"


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        *((codec, "Zoë’s café 数据") for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("cp1252", "Le café est déjà prêt à être servi."),
        ("cp1252", "Größe geändert für Müller"),
        ("cp1252", "It’s “done” – costs €5…"),
        ("cp1252", "José añadió la exportación"),
        ("cp1252", "Blåbærsyltetøy på São João"),
        ("cp1250", "Zażółć gęślą jaźń, bo eksport działa już świetnie i będzie wdrożony."),
        ("cp1251", "Мы добавили экспорт отчётов и исправили ошибку округления."),
        ("cp932", "レポートのエクスポートを追加して、丸めの不具合を直しました。"),
        ("gbk", "我们添加了报表导出功能，并且修复了一个舍入错误。"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(codec, text):
    assert decode(f"{HEAD}{text}\n".replace("\n", "\r\n").encode(codec)) == f"{HEAD}{text}\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_what_is_decoded_writes_the_same_bytes_back(codec):
    data = "Größe\r\n".encode(codec)
    raw, encoding, bom = decoded(data)
    assert bom + raw.encode(encoding) == data


@pytest.mark.parametrize(
    ("codec", "title", "guess"),
    [
        ("cp1250", "Wybór bazy danych dla usług płatności", "windows-1250"),
        ("cp1254", "Veritabanı seçimi için değişiklik", "windows-1254"),
        ("cp1252", "“I’d rather not”—why we don’t shard", "windows-1252"),
    ],
)
def test_a_guessed_encoding_is_named(codec, title, guess):
    reading = read_data("a.md", f"---\nstatus: accepted\n---\n# {title}\n".encode(codec), Settings())
    assert title in reading.source.body.text
    assert [finding.message for finding in reading.findings] == [
        f"The file is not UTF-8. It was read as {guess}, which is a guess. Save it as UTF-8."
    ]


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (b"", []),
        ("# Décision\n".encode("utf-8-sig"), []),
        ("# Décision\n".encode("utf-16"), []),
        ("# Décision — été\n".encode() + "café\n".encode("cp1252"), ["guessed-encoding"]),
        ("# Décision\n".encode("utf-8-sig") + b"\xe9", ["guessed-encoding"]),
        ("---\nprivate: true\n---\ncafé\n".encode("cp1252"), []),
        ("# No byte-order mark\n".encode("utf-16-le"), ["unreadable-file"]),
    ],
)
def test_only_a_doubtful_encoding_gets_a_finding(data, codes, caplog):
    assert [finding.code for finding in read_data("a.md", data, Settings()).findings] == codes
    assert not caplog.records


def test_colour_codes_from_a_terminal_do_not_hide_a_heading():
    assert read_data("a.md", b"\x1b[1;32m# Title\x1b[0m\n", Settings()).source.body.opening.title == "Title"
