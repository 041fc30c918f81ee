"""The package's own library, which calls iCC. native/native.h says what each function does."""

import ctypes
import os
import struct
from ctypes import c_bool, c_char_p, c_int, c_long, c_void_p
from pathlib import Path
from typing import Any

(
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    GATHERV,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    ALLTOALLV,
    SEND,
    RECEIVE,
) = range(13)

PENDING, FAILED, CANCELLED = -1, -2, -3
ANY_SOURCE = -1

# One argument of bytes is the quickest to pass.
pack_call = struct.Struct("8l").pack

# UCX, once an MPI loads it, would take SIGHUP to mean "log more", and outlive its terminal.
os.environ.setdefault("UCX_DEBUG_SIGNO", "0")

# ctypes lets go of the interpreter's lock in every call.
_library = ctypes.CDLL(str(Path(__file__).with_name("libicc_torch.so")))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_library, f"icc_torch_{name}")
    function.restype = result
    if arguments:
        function.argtypes = arguments
    return function


_error = _function("error", c_char_p)
speaks_pmi = _function("speaks_pmi", c_bool)
has_mpi_started = _function("has_mpi_started", c_bool)
start_mpi = _function("start_mpi", c_long)
world_size = _function("world_size", c_long)
start_icc = _function("start_icc", c_long)
bcast_text = _function("bcast_text", None, c_void_p, c_int)
answer_pmi = _function("answer_pmi", None, c_int)
skip_finalize = _function("skip_finalize", None)
make_comm = _function("make_comm", c_long, c_void_p, c_int, c_int)
free_comm = _function("free_comm", None, c_long)
reduction = _function("reduction", c_long, c_char_p, c_char_p)
start = _function("start", c_long)
wait = _function("wait", c_long, c_long, c_long)
cancel = _function("cancel", c_bool, c_long)
free = _function("free", None, c_long)
advance = _function("advance", c_long)
hurry = _function("hurry", None, c_long)
stop = _function("stop", None)


def latest_error() -> str:
    return f"icc: {_error().decode(errors='replace')}"


def checked(result: int) -> int:
    if result < 0:
        raise RuntimeError(latest_error())
    return result
