"""Compiling a kernel with numba into an object file that runs without numba."""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import imputils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from . import simd
from .arguments import numba_type
from .cpu import ENTRY, target_machine
from .link import Kernel
from .loops import define_loop

strided = define_loop(numba.extending, imputils, numba.types.int64)


def _span(start: Any, stop: Any) -> Any:
    return strided(start, stop, 1)


def _shared_add(array: Any, index: Any, value: Any) -> Any:
    held = array[np.uint32(index)]
    array[np.uint32(index)] = held + value
    return held


def _shared_min(array: Any, index: Any, value: Any) -> Any:
    held = array[np.uint32(index)]
    array[np.uint32(index)] = min(held, value)
    return held


PRIMITIVES = {
    "span": _span,
    "warps": _span,
    "lanes": _span,
    "threads": _span,
    "is_first": lambda: True,
    "is_first_warp": lambda: True,
    "is_first_lane": lambda: True,
    "team_sync": lambda: None,
    "warp_sync": lambda: None,
    "warp_min": lambda value: value,
    "warp_sum": lambda value: value,
    "team_sum": lambda value: value,
    "shared_add": _shared_add,
    "shared_min": _shared_min,
    "own_lanes": simd.ballot,
    "lowest_bit": trailing_zeros,
    "product": lambda a, b: a * b,
} | vars(simd)


class _IrLibrary(JITCodeLibrary):
    """Stops at linked IR. numba would optimise and emit each helper again inside every caller."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _IrCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _IrLibrary(target.codegen(), "gpuheur"), *rest)


# Kernels allocate nothing, so they need no reference counts and no run-time library.
_jit = numba.njit(
    error_model="numpy",
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
    _nrt=False,
    pipeline_class=_IrCompiler,
)


def compile_object(kernel: Kernel, types: Any) -> bytes:
    """ENTRY takes numba's two result pointers and the arguments' words. It runs unclaimed teams."""
    body, packed, claim = kernel.build(_jit, PRIMITIVES), numba_type(types), simd.atomic_add

    @intrinsic
    def unpack(typing, words):  # type: ignore[no-untyped-def]
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer = builder.bitcast(values[0], context.get_value_type(packed).as_pointer())
            return builder.load(pointer)

        return packed(words), emit

    def entry(words: Any) -> None:
        claimed, teams, arguments = unpack(words)
        team = claim(claimed, 0, 1)
        while team < teams:
            body(team, *arguments)
            team = claim(claimed, 0, 1)

    signature = (numba.types.voidptr,)
    dispatcher = _jit(entry)
    dispatcher.compile(signature)
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    module.get_function(dispatcher.overloads[signature].fndesc.mangled_name).name = ENTRY
    machine, tuning = target_machine(), llvm.create_pipeline_tuning_options(speed_level=3)
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    called = {f.name for f in module.functions if f.is_declaration}
    if missing := [name for name in called if name.startswith(("_ZN", "numba", "NRT"))]:
        raise TypeError(f"{kernel.name} calls {missing[0]}, which only numba's run time provides")
    return bytes(machine.emit_object(module))
