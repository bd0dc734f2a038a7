"""The one exception that users are meant to see, and the exit codes of commands and nodes."""

BAD_INPUT_EXIT, INTERRUPTED_EXIT, BROKEN_PIPE_EXIT = 2, 130, 141  # as argparse and shells use them


class InputError(ValueError):
    """A file or value that cannot be used. Its one-line message names the source and the cause."""
