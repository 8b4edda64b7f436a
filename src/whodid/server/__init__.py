"""The HTTP servers. Their routes only call the library."""

from importlib.util import find_spec

from whodid.core.errors import missing_extra

if not all(map(find_spec, ("fastapi", "networkx", "uvicorn"))):
    raise missing_extra("server", "serving")
