"""Who the names in a repo stand for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from oxflow_brain.model import Record
from oxflow_brain.reading.source import texts_in

_SEPARATOR = re.compile(r"[,;，、&+]| (?:and|et|und|/) ")
_REMARK = re.compile(r"\([^()]*\)|<[^<>]*>")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|#]*/)?([^\[\]|#/]+)[^\[\]]*\]\]")
_MAIL_LINK = re.compile(r"\[([^\[\]@]+)\]\(mailto:([^()]*)\)")
_WITH_ADDRESS = re.compile(r"([^@<(]{2,60}?)[\s<(:–—-]{1,4}((?:[\w.+-]{1,64}(?=@\S+\.))?@[\w.-]{1,80})[>)]?")
_NOBODY = re.compile(r"n/?a|none|tb[dc]|todo|unknown|null|~|et al\.?|others|[{\[<].*|\(redacted.*", re.I)
_GROUP = re.compile(
    r"\b(?:teams?|maintainers|contributors|developers|engineers|engineering|architects|group|committee|board|guild"
    r"|stakeholders|leads?|owners?|everyone|all|community|members|staff|agent|the|council|equipo|[eé]quipe)\b",
    re.I,
)
_ROLE = re.compile(
    r"(?:^| )(?:architect|engineer|developer|maintainer|manager|reviewer|designer|founder|requester|user|author"
    r"|assistant|operator|c[ept]o|pm|qa|sre|devops|backend|frontend|product|platform|security)$",
    re.I,
)
_BESIDE_A_NAME = re.compile(r"^[^:]{1,40}: | [-–—] .*")
_PARTICLES = frozenset({"van", "von", "de", "der", "da", "di", "la", "le", "del", "bin", "al"})
_LONGEST = 100


def handle_of(name: str) -> str:
    """`@Ada` as `ada`, and `Ada Lovelace` as `ada-lovelace`."""
    return "-".join(unicodedata.normalize("NFC", name).replace("/", " ").strip(" @*`'\"").lower().split())


class People:
    """Finds a person's handle from any name that the settings or a profile give them."""

    def __init__(self, aliases: Mapping[str, Iterable[str]], profiles: Iterable[Record]) -> None:
        profiles = list(profiles)
        titles = [handle_of(profile.title) for profile in profiles]
        # Later pairs win: a profile's id over another's alias, and an alias over a title.
        pairs = [(title, p.id) for title, p in zip(titles, profiles, strict=True) if titles.count(title) == 1]
        pairs += [(name, profile.id) for profile in profiles for name in other_names(profile)]
        pairs += [(profile.id, profile.id) for profile in profiles]
        stated = {handle_of(name): handle_of(handle) for handle, names in aliases.items() for name in (*names, handle)}
        self._handles = {handle_of(name): stated.get(handle, handle) for name, handle in pairs} | stated
        self.handles = lru_cache(maxsize=None)(self._find_all)

    def known(self, name: str) -> str | None:
        return self._handles.get(handle_of(name))

    def at_end_of(self, stem: str) -> tuple[str, ...]:
        """The known person that a file name such as `<date>-<slug>-<handle>` ends with."""
        endings = (self.known(stem[index + 1 :]) for index, char in enumerate(stem) if char == "-")
        return next(((handle,) for handle in endings if handle), ())

    def _find_all(self, stated: tuple[str, ...], loose: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The people in frontmatter values, and in the text where a value is clearly a name and not prose."""
        found = [
            self._find(name.strip(), is_loose)
            for texts, is_loose in ((stated, False), (loose, True))
            for text in texts
            for name in self._split(text)
        ]
        return tuple(dict.fromkeys(filter(None, found)))

    def _split(self, text: str) -> Iterator[str]:
        text = _MAIL_LINK.sub(r"\1 <\2>", _WIKI_LINK.sub(r"\1", text[: _LONGEST * 20]))
        text = re.sub(r"\([^()]*\)", lambda remark: _SEPARATOR.sub(" ", remark[0]), _LINK.sub(r"\1", text))
        if self.known(text) or _NOBODY.fullmatch(text):
            yield text
            return
        for part in _SEPARATOR.split(re.sub(r"(?<=\S)\+(?=\S)", "\0", text)):
            words = part.replace("\0", "+").split()
            yield from words if all(word.startswith("@") for word in words) else [" ".join(words)]

    def _find(self, written: str, is_loose: bool) -> str | None:
        name = _BESIDE_A_NAME.sub("", " ".join(_REMARK.sub(" ", written).split())).rstrip(".")
        remarks = [remark[1:-1] for remark in _REMARK.findall(written)]
        remarks += both.groups() if (both := _WITH_ADDRESS.fullmatch(written)) else ()
        if known := next(filter(None, map(self.known, (written, name, *remarks))), None):
            return known
        name = next((remark for remark in remarks if re.fullmatch(r"@[\w-]+", remark)), name)
        if address := re.fullmatch(r"(?:\d+\+)?([^@\s]+)@[^@\s]+", name):
            return self.known(address[1]) or handle_of(address[1])
        if _NOBODY.fullmatch(name) or not any(map(str.isalnum, name)) or len(name) > _LONGEST:
            return None
        # One word in a field is a handle, whatever it spells.
        if (is_loose or " " in name) and (_GROUP.search(name) or _ROLE.search(name)):
            return None
        if is_loose and not _is_a_name(name):
            return None
        return handle_of(name) if len(name.split()) <= 5 else None


def other_names(profile: Record) -> Iterator[str]:
    for key in ("name", "handle", "github", "email", "emails", "aliases"):
        yield from texts_in(profile.meta.get(key))


def _is_a_name(name: str) -> bool:
    words = name.split()
    if len(words) == 1:
        return re.fullmatch(r"@?[^\W_][\w.-]{0,38}", name) is not None
    has_capitals = all(not word.islower() or word in _PARTICLES for word in words)
    return len(words) <= 4 and has_capitals and all(re.fullmatch(r"[^\W\d][\w.'’-]*", word) for word in words)
