"""Errors that the user can put right. The command line prints them as one line."""


class UserError(Exception):
    """Its message names the cause and, where there is one, the fix."""


class SettingsError(UserError):
    """The settings cannot be used."""


class SourceError(UserError):
    """A recording, an image or a camera cannot be read."""
