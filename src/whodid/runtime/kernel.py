"""`@kernel` and `@inner_kernel`, which compile every hot loop with Numba.

A kernel releases the GIL, so Python threads run kernels side by side.
"""

import hashlib
import inspect
import logging
import re
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import compiler, event
from numba.core.cpu_options import FastMathOptions
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk.

    The code is compiled again after an edit to its module, or to any module of the same package
    that this imports, directly or not. Numba alone would notice only the first kind of edit.
    """
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        return cast(Function, numba.njit(**_OPTIONS)(function))
    if compiled is not function:  # NUMBA_DISABLE_JIT leaves the function as it is
        compiled._cache._cache_file._source_stamp = _digest_with_imports(function.__module__)
    return cast(Function, compiled)


@cache
def _digest_with_imports(module_name: str) -> bytes:
    """Hash the source of a module, and of all that it imports from its own package."""
    package, sources, waiting = module_name.partition(".")[0], {}, [module_name]
    while waiting:
        name = waiting.pop()
        if name not in sources and name.partition(".")[0] == package:
            module = sys.modules[name]
            sources[name] = Path(inspect.getfile(module)).read_text("utf-8")
            waiting += _IMPORT.findall(sources[name])
            if not hasattr(module, "__path__"):  # a package's attributes depend on what has run
                waiting += [x.__name__ for x in vars(module).values() if inspect.ismodule(x)]
    return hashlib.sha256(ascii(sorted(sources.items())).encode()).digest()


def inner_kernel(function: Function) -> Function:
    """Make a function that is compiled into each kernel that calls it, and never by itself.

    It may not allocate or return arrays. Numba can then skip reference counts, whose atomic updates
    cost more than a short loop and make threads contend. A call from Python runs it as Python.
    """

    @cache
    def translated(*argument_types: Any) -> Any:
        return _to_llvm(function, argument_types)

    @wraps(function)
    def result_type(*argument_types: Any) -> Any:
        return translated(*map(types.unliteral, argument_types)).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callee = translated(*signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, signature, arguments)

    type_callable(function)(lambda _: result_type)
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _to_llvm(function: Callable[..., Any], argument_types: tuple[Any, ...]) -> Any:
    """Translate a function to LLVM's language, and leave the rest of the work to its caller.

    Numba would optimize it and emit machine code, and do both again at each level of inlining.
    """
    flags: Any = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = False, True, _OPTIONS["error_model"]
    # These two let sums vectorize. `nnan` and `ninf` stay off, because -inf means "forbidden".
    flags.fastmath = FastMathOptions({"reassoc", "contract"})
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = contexts[1].codegen().create_library(function.__qualname__)
    library._optimize_final_module = lambda: None
    library._finalize_final_module = lambda: setattr(library, "_finalized", True)
    return compiler.compile_extra(*contexts, function, argument_types, None, flags, {}, library)


class _FirstRunNotice(event.Listener):
    """Explains the pause, once. Numba sends no event for a kernel found in the cache."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("whodid."):
            self.said = True
            logging.getLogger(__name__).info("Compiling kernels. Only the first run does this.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
