"""Settings for the context at a chat's start and the keeper at its end."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    pass


@dataclass(frozen=True)
class Keeper:
    pass
