"""Writes the declarations of shmem.h and pshmem.h: prototypes, C11's generic macros and C++'s overloads."""

from __future__ import annotations

from collections.abc import Iterator

from .table import Call, Row, calls_of


def extension(call: Call) -> str:
    """Keeps -pedantic quiet about complex types, which C++ has only as an extension."""
    return "__extension__ " if "_Complex" in call.element.spelling else ""


def prototypes(rows: list[Row], prefix: str) -> Iterator[str]:
    for row in rows:
        attribute = " __attribute__((__noreturn__))" if "noreturn" in row.flags else ""
        for call in calls_of(row):
            yield f"{extension(call)}{call.declaration(prefix + call.name)}{attribute};"


def generic_name(row: Row) -> str:
    return "shmem_" + row.name.replace("*", "")


def distinct_calls(row: Row, has_context: bool) -> list[Call]:
    """One call for each type that the compiler can tell from the others."""
    chosen: dict[str, Call] = {}
    for call in calls_of(row):
        if call.has_context == has_context and not call.element.suffix:
            chosen.setdefault(call.element.basic, call)
    return list(chosen.values())


def associations(row: Row, has_context: bool, pointer: str) -> str:
    qualifiers = ("", "const ") if pointer.startswith("const") else ("",)
    return ", ".join(
        f"{qualifier}{call.element.spelling} *: {call.name}"
        for call in distinct_calls(row, has_context)
        for qualifier in qualifiers
    )


def selection(row: Row) -> str:
    """Chooses by the first pointer to elements, which may follow a team or a context."""
    first, second = (f"TUTTI_SHMEM_{place}(__VA_ARGS__, 0)" for place in ("FIRST", "SECOND"))
    pointer = next((parameter for parameter in row.parameters if "T *" in parameter), "")
    if not pointer:
        without, within = calls_of(row)
        return f"_Generic({first}, shmem_ctx_t: {within.name}, default: {without.name})"
    choices = associations(row, False, pointer)
    if "ctx" in row.flags:
        within_context = f"{associations(row, True, pointer)}, default: tutti_shmem_unsupported_type"
        choices += f", \\\n    shmem_ctx_t: _Generic({second}, {within_context})"
    return f"_Generic({first if pointer == row.parameters[0] else second}, {choices})"


def generic_forms(rows: list[Row]) -> list[tuple[str, Row]]:
    return [(generic_name(row), row) for row in rows if "generic" in row.flags]


def generic_macros(rows: list[Row]) -> Iterator[str]:
    for name, row in generic_forms(rows):
        yield f"#define {name}(...) \\\n    {selection(row)}(__VA_ARGS__)"


def overloads(rows: list[Row]) -> Iterator[str]:
    declared = {call.declaration(call.name) for row in rows for call in calls_of(row)}
    for name, row in generic_forms(rows):
        for call in distinct_calls(row, False) + distinct_calls(row, True):
            if call.declaration(name) not in declared:
                body = f"return {call.name}({', '.join(call.parameter_names)});"
                yield f"{extension(call)}inline {call.declaration(name)} {{ {body} }}"
