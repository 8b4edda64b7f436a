"""The refusals that the workbench's page must tell apart."""

from whodid.core.errors import WhodidError


class ConflictError(WhodidError):
    """Someone has changed this since the page read it."""


class MissingError(WhodidError):
    """The project has no such thing."""


class StaleTabError(WhodidError):
    """The page was opened for another annotator or another project."""
