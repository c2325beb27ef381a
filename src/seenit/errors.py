"""The errors that seenit raises on purpose. Their messages are fit to show to a user."""


class SeenitError(Exception):
    """Anything that a user can put right."""


class UnreadableError(SeenitError):
    """A file that can't be read at all. The message gives the cause, without the file's name."""


class NotMediaError(UnreadableError):
    """A file that holds no video, image or sound, such as a sidecar found in a folder."""


class LibraryError(SeenitError):
    """A library that is missing, empty, damaged or too new."""
