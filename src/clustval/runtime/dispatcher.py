"""A numba dispatcher that compiles each piece of a kernel once.

numba gives every function a Python wrapper, a full optimisation and machine code, and repeats the
last two in each caller. Here a kernel that another calls is only lowered and then inlined, and the
wrapper, which runs once a call, is not optimised. That subclasses private parts of numba.
"""

from typing import Any

from numba import types
from numba.core import compiler, typing
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher

from clustval.runtime.kernel_cache import KernelCache


class KernelDispatcher(CPUDispatcher):  # type: ignore[misc]
    """Python calls it as any dispatcher. Calls from kernels go by `get_call_template`."""

    def __init__(self, py_func: Any, locals: Any, targetoptions: dict[str, Any]) -> None:
        super().__init__(py_func, locals, targetoptions, pipeline_class=_EntryCompiler)
        self._inlined: dict[tuple[Any, ...], Any] = {}

    def enable_caching(self) -> None:
        self._cache = KernelCache(self.py_func)

    def get_call_template(self, args: Any, kws: Any) -> tuple[Any, ...]:
        pysig, args = self._compiler.fold_argument_types(args, kws)
        args = tuple(map(types.unliteral, args))
        if args not in self._inlined:
            self._inlined[args] = self._lowered(args)
        name, signature = self.py_func.__name__, self._inlined[args].signature
        return typing.make_concrete_template(name, name, [signature]), pysig, args, {}

    def get_overload(self, sig: Any) -> Any:
        return self._inlined[tuple(sig)].fndesc

    def _lowered(self, args: tuple[Any, ...]) -> Any:
        flags, target = compiler.Flags(), self.targetctx
        options = self.targetoptions | {"forceinline": True, "no_cpython_wrapper": True}
        self.targetdescr.options.parse_as_flags(flags, options)
        flags.no_compile = True
        library = _InlinedLibrary(target.codegen(), self.py_func.__name__)
        lowered = compiler.compile_extra(
            self.typingctx, target, self.py_func, args, None, flags, {}, library
        )
        target.insert_user_function(lowered.fndesc, lowered.fndesc, [library])
        return lowered


class _InlinedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """The caller's library does that."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, ir_module: Any) -> None:
        if ir_module.name == "wrapper":
            for function in ir_module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(ir_module)


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), func.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)
