"""Compiling a kernel with numba into an object file that runs without numba."""

import math
from functools import partial
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import imputils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from . import simd
from .arguments import numba_type
from .cpu import CLAIMED, ENTRY, FINISHED, HOLDS_ADDRESSES, NEEDS_NUMBA, target_machine
from .link import Kernel
from .loops import define_loop
from .user_code import explain

strided = define_loop(numba.extending, imputils, numba.types.int64)

give_way = numba.types.ExternalFunction("sched_yield", numba.types.int32())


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


def _jit(function: Any, inline: str, allocates: bool) -> Any:
    return numba.njit(
        function,
        error_model="numpy",
        boundscheck=not function.__module__,  # A user's function.
        inline=inline,
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=allocates,
        pipeline_class=_IrCompiler,
    )


_JITS = [partial(_jit, allocates=allocates) for allocates in (False, True)]


def start_run_time() -> None:
    """Let LLVM find the symbols of numba's run-time library."""
    cpu_target.target_context.refresh()


def compile_object(kernel: Kernel, types: Any) -> bytes:
    """A byte of flags, and then the object file.

    Kernels allocate nothing, so they need no reference counts. A user's function may.
    """
    try:
        return _compile(kernel, types, _JITS[False])
    except (NumbaError, UnsupportedBytecodeError, NotImplementedError):
        pass
    try:
        return _compile(kernel, types, _JITS[True])
    except (NumbaError, UnsupportedBytecodeError, NotImplementedError) as error:
        raise explain(error) from error


def _compile(kernel: Kernel, types: Any, jit: Any) -> bytes:
    """ENTRY takes numba's two result pointers and the arguments' words. It runs unclaimed teams."""
    body, packed, claim = kernel.build(jit, PRIMITIVES, {}), numba_type(types), simd.atomic_add

    @intrinsic
    def unpack(typing, words):  # type: ignore[no-untyped-def]
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer = builder.bitcast(values[0], context.get_value_type(packed).as_pointer())
            return builder.load(pointer)

        return packed(words), emit

    def entry(words: Any) -> None:
        counts, teams, wave, arguments = unpack(words)
        team = claim(counts, CLAIMED, 1)
        while team < teams:
            # Teams are claimed in order, so all that this one waits for are under way.
            while wave and claim(counts, FINISHED, 0) < team - team % wave:
                give_way()
            body(team, *arguments)
            if wave:
                claim(counts, FINISHED, 1)
            team = claim(counts, CLAIMED, 1)

    signature = (numba.types.voidptr,)
    dispatcher = jit(entry, inline="never")
    dispatcher.compile(signature)
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    module.get_function(dispatcher.overloads[signature].fndesc.mangled_name).name = ENTRY
    machine, tuning = target_machine(), llvm.create_pipeline_tuning_options(speed_level=3)
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    called = [function.name for function in module.functions if function.is_declaration]
    variables = [variable.name for variable in module.global_variables]
    flags = NEEDS_NUMBA * any(
        not (name.startswith(("llvm.", "sched_yield")) or hasattr(math, name)) for name in called
    )
    flags += HOLDS_ADDRESSES * any(name.startswith("numba.dynamic.globals") for name in variables)
    return bytes([flags]) + machine.emit_object(module)
