"""Writes the entry points. Their text is the same for every ABI; src/mpi/abi/entry.h gives it its meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from headers import NOTICE, prototype, rule_name
from kinds import HANDLES, passages_of, reject
from table import Call, Parameter

TIMELESS_HANDLES = ("info", "errhandler")


def in_abi_types(declaration: str) -> str:
    declaration = re.sub(r"\bMPI_File\b", "abi_file", declaration)
    declaration = re.sub(
        rf"\bMPI_({'|'.join(kind.title() for kind in HANDLES)})\b", "abi_handle", declaration
    )
    return re.sub(r"\bMPI_Status\b", "struct abi_status", declaration)


def is_looked_up(p: Parameter) -> bool:
    return p.kind in HANDLES and p.direction != "out" and not p.length and not p.mark


def given_handle(call: Call, kind: str) -> str:
    """The first handle of that kind that the call looks up, if any."""
    for p in call.parameters:
        if p.kind == kind and (is_looked_up(p) or (kind == "file" and p.mark == "?")):
            if p.direction == "in":
                return p.name
            if kind != "errhandler":
                return f"{p.name} ? *{p.name} : 0"
    return ""


def error_subject(call: Call) -> str:
    """The handle that decides which error handler the call's errors go to."""
    if "tool" in call.flags:
        return "ABI_TOOL_SUBJECT"
    if call.name.startswith(("File_", "Register_datarep")):
        return f"abi_file_subject({given_handle(call, 'file') or 0})"
    handles = (given_handle(call, kind) for kind in ("win", "session", "comm", "errhandler"))
    return next(filter(None, handles), "0")


def checks(call: Call) -> Iterator[str]:
    """Handles come first: most stop resolving outside MPI_Init and MPI_Finalize, which saves a test."""
    handles = [i for i, p in enumerate(call.parameters) if is_looked_up(p) and p.kind not in TIMELESS_HANDLES]
    handles.sort(key=lambda i: call.parameters[i].kind != "comm")
    if not handles and "anytime" not in call.flags:
        yield reject("!mpi_tools_are_open()" if "tool" in call.flags else "!mpi_is_running()", "phase")
    passages = passages_of(call)
    for i in handles + [i for i in range(len(passages)) if i not in handles]:
        yield from passages[i].before


def locking(call: Call) -> tuple[list[str], list[str]]:
    """The lines before the rule, and those after it."""
    if "unlocked" in call.flags:
        return [], []
    if "laned" in call.flags:
        p = next(p for p in call.parameters if p.kind in ("comm", "message", "request"))
        lane = f"const struct lane *lane = mpi_{p.kind}_lane({p.name}_);"
        return [lane, "lane_lock(lane);"], ["lane_unlock(lane);"]
    lock = "tutti_mpi_anytime" if call.flags & {"anytime", "tool"} else "engine"
    return [f"{lock}_lock();"], [f"{lock}_unlock();"]


def ruled_body(call: Call) -> Iterator[str]:
    passages = passages_of(call)
    rule = f"{rule_name(call)}({', '.join(passage.argument for passage in passages if passage.argument)})"
    if call.returns:
        yield f"return {rule};"
        return
    lock, unlock = locking(call)
    yield f'const struct abi_call call = {{"{call.symbol}", {error_subject(call)}}};'
    yield from checks(call)
    yield from lock
    yield f"int outcome = {rule};"
    yield from (line for passage in passages for line in passage.after)
    yield from unlock
    yield "return abi_return(call, outcome);"


def forwarding_body(call: Call) -> Iterator[str]:
    """A body that can fail is told the call's name; one that converts a handle is told its kind."""
    kinds = [kind for kind in (call.returns, *(p.kind for p in call.parameters)) if kind in HANDLES]
    first = [f"HANDLE_{kind.upper()}" for kind in kinds] if call.returns else [f'"{call.symbol}"']
    arguments = first + [p.name for p in call.parameters if p.kind != "more"]
    yield f"return abi_{call.meaning.lower()}({', '.join(arguments)});"


def function(head: str, body: Iterable[str]) -> Iterator[str]:
    yield f"{head} {{"
    yield from (f"    {line}" for line in body)
    yield "}"


def arguments_of(call: Call) -> str:
    return ", ".join(p.name for p in call.parameters)


def locked_shortcut_body(call: Call) -> Iterator[str]:
    lock = "abi_lane_of(comm)->lock" if "laned" in call.flags else "&tutti_engine_lock"
    yield f"struct lock *lock = {lock};"
    yield "lock_take_quickly(lock);"
    yield f"bool is_done = abi_shortcut_{call.meaning.lower()}({arguments_of(call)});"
    yield "lock_release(lock);"
    yield f"return likely(is_done) ? MPI_SUCCESS : full_{call.symbol}({arguments_of(call)});"


def shortcut_body(call: Call) -> Iterator[str]:
    yield "if (engine_is_threaded())"
    yield f"    return locked_{call.symbol}({arguments_of(call)});"
    yield f"if (likely(abi_shortcut_{call.meaning.lower()}({arguments_of(call)})))"
    yield "    return MPI_SUCCESS;"
    yield f"return full_{call.symbol}({arguments_of(call)});"


def entry_points(calls: list[Call]) -> Iterator[str]:
    yield f'{NOTICE}\n#include "mpi/abi/shortcuts.h"'
    for call in calls:
        head = in_abi_types(prototype(call, "P"))
        body = forwarding_body(call) if call.by else ruled_body(call)
        yield f"\nABI_ENTRY {head};"
        if "shortcut" in call.flags:
            for prefix, part in ("full_", body), ("locked_", locked_shortcut_body(call)):
                yield from function(f"ABI_PART {in_abi_types(prototype(call, prefix))}", part)
            body = shortcut_body(call)
        yield from function(head, body)
        yield f"ABI_PROFILED({call.symbol});"
