"""How a download can fail."""

from celweave.errors import InputError


class DownloadError(InputError):
    pass


class NotFound(DownloadError):
    pass


class BadAtSource(DownloadError):
    """Every try brought the same `size` bytes, and they failed verification."""

    size = 0
