import datetime as dt
from pathlib import Path

from oxflow_brain.settings import load_settings


def test_every_key_of_version_1_is_still_known():
    settings = load_settings(Path(__file__).parent / "v1/settings")
    assert settings.warnings == ()
    assert settings.folders.sessions == ("recaps",)
    assert settings.sprint.named[0].end == dt.date(2026, 12, 18)
    assert (settings.capture.push, settings.archive.bucket, settings.keeper.handoff) == (False, "acme-chats", "always")
