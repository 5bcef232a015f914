"""Writes the entry points, each of which only forwards to its rule."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .table import Call, Chapter, calls_of, with_type


def substitutions(call: Call, spelling: str) -> dict[str, str]:
    """What the words in a row's arguments stand for."""
    teams = [name for name in call.parameter_names if f"shmem_team_t {name}" in call.parameters]
    return {
        "T": spelling,
        "SIZE": call.element.size,
        "CODE": call.element.code,
        "ACTIVE_SET": "(struct shmem_active_set){PE_start, logPE_stride, PE_size}",
        "ctx": "ctx" if "ctx" in call.parameter_names else "SHMEM_CTX_DEFAULT",
        **{name: f"shmem_team_of({name})" for name in teams},
    }


def forwarding(call: Call, name: str, spelling: str) -> str:
    """The statements that reach the rule. `name` is an expression for the call's name."""
    row = call.row
    if not row.rule:
        return ""
    words = substitutions(call, spelling)
    arguments = re.sub(r"\w+", lambda word: words.get(word[0], word[0]), row.arguments)
    statement = f"tutti_shmem_{row.rule}({', '.join(filter(None, [name, arguments]))});"
    if "&result" in arguments:
        return f"{spelling} result; {statement} return result;"
    return statement if row.returns == "void " else "return " + statement


def shared_body(call: Call) -> str:
    """A function, with @ for its name, that all calls with like elements can jump to.

    The call's name comes last, so that the other arguments stay in their registers."""
    carrier = call.element.carrier
    parameters = ", ".join(call.parameters).replace("T *", "void *")
    head = with_type(f"{call.row.returns}@({parameters}, const char *call)", carrier)
    return f"static NOINLINE {head} {{ {forwarding(call, 'call', carrier)} }}"


def entry_points(chapter: Chapter) -> Iterator[str]:
    yield f"/* Generated from {chapter.name}.calls. */"
    yield from (f'#include "shmem/{header}"' for header in chapter.headers)
    bodies: dict[str, str] = {}
    for call in (call for row in chapter.rows for call in calls_of(row)):
        if "inline" in call.row.flags:
            body = shared_body(call)
            if body not in bodies:
                bodies[body] = f"as_{call.name}"
                yield body.replace("@", bodies[body])
            statements = f'{bodies[body]}({", ".join(call.parameter_names)}, "{call.name}");'
            if call.row.returns != "void ":
                statements = "return " + statements
        else:
            statements = forwarding(call, f'"{call.name}"', call.element.spelling)
        yield f"{call.declaration('p' + call.name)} {{ {statements} }}"
        yield f'{call.declaration(call.name)} __attribute__((weak, alias("p{call.name}")));'
