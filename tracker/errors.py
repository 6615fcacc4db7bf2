"""Errors that are the input's fault. Any other exception is ours."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the way out, and stands without a traceback."""


class UnknownError(UserError):
    """The stream, topic, theme or watch that was asked for isn't here."""


class UnavailableError(UserError):
    """It can't be done now, and may be later."""


class RecordError(UserError):
    """One record can't be used. It is set aside with this reason, and the rest go on."""
