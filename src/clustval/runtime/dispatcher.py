"""A numba dispatcher that compiles each piece of a kernel once.

numba gives every function a Python wrapper, a full optimisation and machine code, and repeats the
last two in each caller. Here a function that a kernel calls, be it another kernel or numba's own
`min` or `np.zeros`, is only lowered and then inlined. The wrapper, which runs once a call, is not
optimised. That subclasses private parts of numba, under a target of our own so that other users of
numba see none of it.
"""

import inspect
from typing import Any

from numba import types
from numba.core import compiler, target_extension, typing
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher, CPUTarget
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from clustval.runtime.kernel_cache import KernelCache

_TARGET = "clustval"


class _InliningDispatcher(CPUDispatcher):  # type: ignore[misc]
    """Calls from kernels go by `get_call_template`."""

    targetdescr = CPUTarget(_TARGET)

    def __init__(self, py_func: Any, locals: Any, targetoptions: dict[str, Any]) -> None:
        options = targetoptions | {"nopython": True, "no_cfunc_wrapper": True}
        super().__init__(py_func, locals, options, pipeline_class=_EntryCompiler)
        self._inlined: dict[tuple[Any, ...], Any] = {}

    def get_call_template(self, args: Any, kws: Any) -> tuple[Any, ...]:
        pysig, args = self._compiler.fold_argument_types(args, kws)
        if (args := tuple(args)) not in self._inlined:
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
            self.typingctx, target, self.py_func, args, None, flags, {}, library, _Compiler
        )
        target.insert_user_function(lowered.fndesc, lowered.fndesc, [library])
        return lowered


class KernelDispatcher(_InliningDispatcher):
    """Python calls it as any dispatcher."""

    def enable_caching(self) -> None:
        self._cache = KernelCache(self.py_func)

    def get_call_template(self, args: Any, kws: Any) -> tuple[Any, ...]:
        """Lower a kernel once for all constants of a type."""
        named = {name: types.unliteral(kind) for name, kind in kws.items()}
        return super().get_call_template(tuple(map(types.unliteral, args)), named)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """numba would also set up its passes for each function that is merely declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if module.name != "wrapper" and not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _InlinedLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """The caller's library does that."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _EntryLibrary(_Library):
    def add_ir_module(self, ir_module: Any) -> None:
        if ir_module.name == "wrapper":
            for function in ir_module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(ir_module)


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        """Leave out two slow passes: the fusing of array expressions, and that for closures."""
        (pipeline,) = super().define_pipelines()
        has_closures = any(map(inspect.iscode, self.state.func_id.code.co_consts))
        idle = [NopythonRewrites] if has_closures else [NopythonRewrites, InlineClosureLikes]
        pipeline.passes = [step for step in pipeline.passes if step[0] not in idle]
        return [pipeline]


class _EntryCompiler(_Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), func.__name__)
        self.state.library.enable_object_caching()
        with target_extension.target_override(_TARGET):
            return super().compile_extra(func)


class _Target(target_extension.CPU):  # type: ignore[misc]
    """numba compiles the overloads that a kernel calls with the decorator of its target."""


def _jit(**options: Any) -> Any:
    return lambda function: _InliningDispatcher(function, {}, options)


target_extension.target_registry[_TARGET] = _Target
target_extension.dispatcher_registry[_Target] = _InliningDispatcher
target_extension.jit_registry[_Target] = _jit
