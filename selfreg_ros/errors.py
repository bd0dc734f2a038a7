"""The one exception that users are meant to see."""


class InputError(ValueError):
    """A file or value that cannot be used. Its one-line message names the source and the cause."""
