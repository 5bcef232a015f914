"""Writes the taps of MPI's entry points, each of which only describes its call. See src/mpi/tap.h."""

from __future__ import annotations

import re
from collections.abc import Iterator

from entries import function, in_abi_types
from headers import NOTICE, prototype
from kinds import passages_of
from table import Call, Parameter

# By the call's meaning.
DEEDS = {
    "SEND": r"I?[bs]?send(recv(_replace)?)?|[bsp]?send_init",
    "PUT": r"r?(put|accumulate)",
    "GET": r"r?get",
    "UPDATE": r"r?get_accumulate|fetch_and_op|compare_and_swap",
    "ACCESS_FILE": r"file_i?(read|write)\w*(?<!_end)",
    "BCAST": r"bcast",
    "GATHER": r"gatherv?",
    "SCATTER": r"scatterv?",
    "ALLGATHER": r"allgatherv?",
    "ALLTOALL": r"alltoall[vw]?",
    "NEIGHBOR": r"neighbor_\w+",
    "REDUCE": r"(all)?reduce|(ex)?scan",
    "REDUCE_SCATTER": r"reduce_scatter\w*",
    "START": r"start(all)?",
    "FREE_REQUEST": r"request_free",
    "CONTROL": r"pcontrol",
}
ROLES = {
    "OPENS": r"init(_thread)?",
    "OPENS_ALONE": r"session_init",
    "CLOSES": r"finalize",
    "POLLS": r"test(any|all|some)?|im?probe|request_get_status\w*|parrived|win_(test|sync)",
}


def classify(call: Call, classes: dict[str, str]) -> str:
    return next(
        (name for name, rule in classes.items() if re.fullmatch(rule, call.meaning, re.IGNORECASE)), ""
    )


def is_tapped(call: Call) -> bool:
    """Clocks, conversions and what works without a job are not, nor is the way that tools ask."""
    is_aside = call.returns or call.by == "conversion" or call.flags & {"anytime", "tool"}
    return not is_aside or bool(classify(call, ROLES) or classify(call, DEEDS))


def find(call: Call, *names: str) -> Parameter | None:
    given = {p.name: p for p in call.parameters if p.direction == "in"}
    return next((given[name] for name in names if name in given), None)


def amount(count: Parameter | None, datatype: Parameter) -> str:
    if count and count.length:
        counts = f".counts = {{{count.name}, sizeof *{count.name} > sizeof(int)}}"
    else:
        counts = f".count = {count.name if count else 1}"
    if datatype.length:
        return f"{{{counts}, .types = {{(void *){datatype.name}, &abi}}}}"
    return f"{{{counts}, .type = abi_import_handle({datatype.name})}}"


def data_fields(call: Call, deed: str) -> Iterator[str]:
    count = find(call, "target_count", "sendcount", "sendcounts", "count", "recvcount", "recvcounts")
    if datatype := find(call, "target_datatype", "sendtype", "sendtypes", "datatype"):
        yield f".data = {amount(count, datatype)}"
    if deed in ("GATHER", "ALLGATHER", "ALLTOALL") and (datatype := find(call, "recvtype", "recvtypes")):
        yield ".in_place = sendbuf == ABI_IN_PLACE"
        yield f".received = {amount(find(call, 'recvcount', 'recvcounts'), datatype)}"
    if deed == "SEND":
        yield f".partitions = {'partitions' if find(call, 'partitions') else 1}"
    if rank := find(call, "dest", "target_rank", "root"):
        yield f".rank = abi_import_rank({rank.name})"
    yield from (f".{name} = abi_import_handle({name})" for name in ("win", "op") if find(call, name))


def fields(call: Call) -> Iterator[str]:
    yield ".profile.call = &call_"
    if comm := next((p for p in call.parameters if p.kind == "comm" and p.direction == "in"), None):
        yield f".comm = abi_import_handle({comm.name})"
    if not (deed := classify(call, DEEDS)):
        return
    yield f".deed = DEED_{deed}"
    yield from data_fields(call, deed)
    if call.form == "persistent" or call.meaning.endswith("_init"):
        yield ".persistent = true"
    if request := next((p for p in call.parameters if p.kind == "request"), None):
        yield f".requests = {{{request.name}, &abi}}, .request_count = {request.length or 1}"
    if deed == "CONTROL":
        yield ".level = level"


def tap_body(call: Call) -> Iterator[str]:
    given = (
        p for p, passage in zip(call.parameters, passages_of(call)) if passage.public and p.kind != "more"
    )
    role = classify(call, ROLES) or "PLAIN"
    yield f'static struct profile_call call_ = {{"{call.symbol}", PROFILE_{role}, 0}};'
    yield f"struct mpi_visit visit_ = {{{', '.join(fields(call))}}};"
    yield "tutti_mpi_tap_before(&visit_);"
    yield f"return tutti_mpi_tap_after(&visit_, original_{call.symbol}({', '.join(p.name for p in given)}));"


def taps(calls: list[Call]) -> Iterator[str]:
    yield NOTICE
    yield from (f'#include "{name}"' for name in ("diagnose/tap.h", "mpi/abi/translate.h", "mpi/tap.h"))
    tapped = list(filter(is_tapped, calls))
    for call in tapped:
        head = f"TAP {in_abi_types(prototype(call))}"
        yield f"\n{head};\nstatic __typeof__({call.symbol}) *original_{call.symbol};"
        yield from function(head, tap_body(call))
    yield "\nconst struct tap tutti_taps[] = {"
    yield from (f'    {{"P{c.symbol}", {c.symbol}, (void **)&original_{c.symbol}}},' for c in tapped)
    yield "    {0},\n};"
