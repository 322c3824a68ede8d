"""The failures that stop a command. A problem in a record is a finding instead."""


class OxflowError(Exception):
    """A job failed. The message gives the cause and the fix."""

    exit_code = 1


class UsageError(OxflowError):
    """The arguments or the settings are wrong."""

    exit_code = 2


class ModelError(OxflowError):
    """There is no model, or it gave no usable answer."""
