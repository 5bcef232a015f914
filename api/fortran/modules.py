"""Writes the Fortran that fills the templates of mpif.h and of the modules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from files import logical_lines
from headers import return_type
from kinds import CALLBACKS, HANDLES
from table import Call, Value, parse_row

from .dummies import CHOICE, INTEGERS, Dummy, dummies_of, dummy_of
from .routines import Routine
from .symbols import OBJECT_FUNCTIONS, SYNONYMS

HERE = Path(__file__).parent
C_ONLY_CONSTANTS = ("T_", "F_")
OPERATORS = {"equal": "==", "unequal": "/="}


def indented(lines: Iterable[str]) -> Iterator[str]:
    return ("    " + line for line in lines)


def declaration(dummy: Dummy, routine: Routine) -> Iterator[str]:
    """Only mpi_f08 gives outputs an intent: older programs expect what MPI does not write to be kept."""
    direction, attributes = dummy.parameter.direction, [dummy.type]
    if dummy.has_intent and (routine.f08 or (direction == "in" and dummy.type != CHOICE)):
        attributes.append(f"intent({direction})")
    if dummy.type == CHOICE and not routine.takes_any_rank:
        yield f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {dummy.keyword}"
    elif dummy.type == CHOICE and routine.is_asynchronous:
        attributes.append("asynchronous")
    yield f"{', '.join(attributes)} :: {dummy.keyword}{dummy.shape}"


def interface_body(name: str, routine: Routine, dummies: list[Dummy]) -> Iterator[str]:
    unit = "function" if routine.call.returns else "subroutine"
    keywords = [dummy.keyword for dummy in dummies] + ["ierror"] * routine.has_ierror
    binding = f' bind(C, name="{name.removesuffix("f08ts")}cfi")' if routine.is_bound_to_c else ""
    yield f"{unit} {name}({', '.join(keywords)}){binding}"
    yield "    import"
    for dummy in dummies:
        yield from indented(declaration(dummy, routine))
    if routine.call.returns:
        yield f"    {INTEGERS.get(return_type(routine.call), 'real(c_double)')} :: {name}"
    if routine.has_ierror:
        yield f"    integer{', optional, intent(out)' if routine.f08 else ''} :: ierror"
    yield f"end {unit}"


def visible_dummies(routine: Routine) -> list[Dummy]:
    return [dummy for dummy in dummies_of(routine) if dummy.type]


def interface(name: str, bodies: Iterable[str]) -> Iterator[str]:
    yield f"interface {name}".rstrip()
    yield from indented(bodies)
    yield "end interface"


def mpi_interfaces(calls: list[Call], prefix: str) -> Iterator[str]:
    for routine in (Routine(call, f08=False) for call in calls):
        name, dummies = prefix + routine.specific_name, visible_dummies(routine)
        bodies = list(interface_body(name, routine, dummies))
        if routine.has_cptr_form:
            dummies = [replace(d, type="type(c_ptr)") if d.keyword == "baseptr" else d for d in dummies]
            bodies += interface_body(name + "_cptr", routine, dummies)
        if routine.exists:
            is_generic = routine.has_cptr_form or routine.takes_any_rank
            yield from interface(prefix + routine.call.symbol if is_generic else "", bodies)


def kinds_of(routine: Routine) -> list[str]:
    """What tells the procedures of a generic apart. Addresses, counts and offsets are of one kind."""
    return [re.sub(r"MPI_\w+_KIND", "8", dummy.type) for dummy in visible_dummies(routine)]


def f08_interfaces(calls: list[Call], prefix: str) -> Iterator[str]:
    """A large-count form joins its generic if Fortran can tell it apart, which it cannot by a callback."""
    generics: dict[str, list[Routine]] = {}
    for routine in (Routine(call, f08=True) for call in calls):
        has_callback = any(p.kind in CALLBACKS for p in routine.call.parameters)
        name = routine.call.symbol if has_callback else routine.call.symbol.removesuffix("_c")
        if routine.exists and kinds_of(routine) not in map(kinds_of, generics.setdefault(name, [])):
            generics[name].append(routine)
    for name, routines in generics.items():
        bodies = (interface_body(prefix + r.specific_name, r, visible_dummies(r)) for r in routines)
        yield from interface(prefix + name, (line for body in bodies for line in body))


def read_rows(name: str) -> list[Call]:
    return [call for line in logical_lines(HERE / name) for call in parse_row(line)]


def callback_interfaces() -> Iterator[str]:
    for call in read_rows("callbacks.calls"):
        yield f"subroutine {call.symbol}({', '.join(p.name for p in call.parameters)})"
        yield "    import"
        for p in call.parameters:
            by_value = p.kind == "pointer"
            type_name = "type(c_ptr), value" if by_value else dummy_of(p, Routine(call, f08=True)).type
            yield f"    {type_name} :: {p.name}"
        yield "end subroutine"


def predefined_callbacks() -> Iterator[str]:
    for name in OBJECT_FUNCTIONS:
        owner, verb = name.split("_")[1].title(), "delete" if "delete" in name else "copy"
        yield f"procedure(MPI_{owner}_{verb}_attr_function) :: {name.upper()}"


def integer_constants(constants: list[Value]) -> Iterator[str]:
    for value in constants:
        if value.public and not value.name.startswith(C_ONLY_CONSTANTS):
            type_name = INTEGERS["MPI_Offset" if value.name == "DISPLACEMENT_CURRENT" else "int"]
            yield f"{type_name}, parameter :: MPI_{value.name}={int(value.spellings['standard'], 0)}"


def handle_constants(handles: list[Value], f08: bool) -> Iterator[str]:
    named = {value.name: value for value in handles if value.public}
    named |= {name: named[same] for name, same in SYNONYMS.items()}
    for name, value in named.items():
        number, type_name = int(value.spellings["standard"], 0), f"MPI_{value.section.title()}"
        if f08:
            yield f"type({type_name}), parameter :: MPI_{name}={type_name}({number})"
        else:
            yield f"integer, parameter :: MPI_{name}={number}"


def handle_types() -> Iterator[str]:
    for kind in HANDLES:
        yield from (f"type, bind(C) :: MPI_{kind.title()}", "    integer(c_int) :: MPI_VAL", "end type")


def operator_interfaces() -> Iterator[str]:
    for word, operator in OPERATORS.items():
        yield from interface(f"operator({operator})", (f"module procedure {kind}_{word}" for kind in HANDLES))
        yield from (f"private :: {kind}_{word}" for kind in HANDLES)


def operator_functions() -> Iterator[str]:
    for word, operator in OPERATORS.items():
        for kind in HANDLES:
            yield f"elemental logical function {kind}_{word}(a, b)"
            yield f"    type(MPI_{kind.title()}), intent(in) :: a, b"
            yield f"    {kind}_{word} = a%MPI_VAL {operator} b%MPI_VAL"
            yield "end function"


def sizeof_by_rank() -> Iterator[str]:
    """For mpif.h, which must get by with Fortran 2003."""
    for rank in range(8):
        yield f"subroutine MPI_Sizeof_{rank}(x, size, ierror)"
        yield f"    class(*), intent(in) :: x{'(' + ','.join(':' * rank) + ')' if rank else ''}"
        yield "    integer size, ierror"
        yield "end subroutine"


def parts(calls: list[Call], handles: list[Value], constants: list[Value]) -> dict[str, list[str]]:
    calls = calls + read_rows("only.calls")
    made: dict[str, Iterable[str]] = {
        "SHARED": (HERE / "shared.in").read_text().splitlines(),
        "CONSTANTS": integer_constants(constants),
        "HANDLES": handle_constants(handles, f08=False),
        "F08_HANDLES": handle_constants(handles, f08=True),
        "HANDLE_TYPES": handle_types(),
        "OPERATOR_INTERFACES": operator_interfaces(),
        "OPERATOR_FUNCTIONS": operator_functions(),
        "CALLBACK_INTERFACES": callback_interfaces(),
        "F08_CALLBACKS": predefined_callbacks(),
        "OLDER": (HERE / "older.in").read_text().splitlines(),
        "SIZEOF": sizeof_by_rank(),
        "INTERFACES": (line for prefix in ("", "P") for line in mpi_interfaces(calls, prefix)),
        "F08_INTERFACES": (line for prefix in ("", "P") for line in f08_interfaces(calls, prefix)),
    }
    return {name: list(lines) for name, lines in made.items()}


def fill(template: Path, texts: dict[str, list[str]]) -> str:
    """A line @NAME@ gives way to that part, indented like itself. Comments stay in the first column."""

    def part(match: re.Match[str]) -> str:
        return "\n".join(line if line[:1] in ("", "!") else match[1] + line for line in texts[match[2]])

    return re.sub(r"^( *)@(\w+)@$", part, template.read_text().rstrip(), flags=re.MULTILINE)


def vendor_types(abi: str) -> Iterator[str]:
    """Modules named like the vendor's, for the table that gfortran makes of each type for CLASS(*)."""
    words = "count_lo, count_hi, source, tag, error" if abi == "mpich" else "source, tag, error, hidden(3)"
    for module in ("mpi_f08_types", "mpi_constants" if abi == "mpich" else "mpi_types"):
        yield f"module {module}"
        yield "    use, intrinsic :: iso_c_binding, only: c_int"
        yield from indented(handle_types())
        yield from indented(("type, bind(C) :: MPI_Status", f"    integer(c_int) :: {words}", "end type"))
        yield "end module"
