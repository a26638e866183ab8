"""Writing a question's public and hidden tests, with the answers that its variant's solution gives."""

import ast
import inspect
import random
import textwrap
from copy import deepcopy
from typing import Any

from tools.course import checks
from tools.course.source import Assignment, definitions, tag_of


def _rounded(value: Any) -> Any:
    """Round a plain value's floats for reading, well inside the tolerance of the comparison."""
    if isinstance(value, dict):
        return {key: _rounded(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.8g}") if isinstance(value, float) else value


def examples(assignment: Assignment, index: int) -> str:
    """Return the public cell of the question in cell `index`, with this variant's answers.

    The answers in the source are those of the public rules. They check the solution when it runs as a script.
    """
    names, lines = dict(assignment.namespace), []
    for node in ast.parse(assignment.cells[index + 1].source).body:
        match node:
            case ast.Expr(ast.Call(ast.Name("expect"), [call, _])):
                answer = _rounded(checks.plain(eval(ast.unparse(call), names)))
                lines.append(f"expect({ast.unparse(call)}, {answer!r})")
            case _:
                lines.append(ast.unparse(node))
                exec(lines[-1], names)
    return "\n".join(lines)


def _otter_test(name: str, kind: str, body: str) -> str:
    """Wrap `body` as an otter test. Otter passes the student's function by the parameter's name."""
    helpers = "\n".join(inspect.getsource(getattr(checks, own)) for own in ("plain", "same", "expect"))
    body = f"from typing import Any\nimport numpy as np\n{helpers}\n{body}"
    return f"def test_{kind}({name}):\n{textwrap.indent(body, '    ')}\n\ntest_{kind}({name})  # IGNORE"


def public_test(assignment: Assignment, index: int) -> str:
    """Return the source of the public test for the question in cell `index`."""
    return _otter_test(assignment.questions[index], "public", examples(assignment, index))


def hidden_test(assignment: Assignment, index: int, secret: str) -> str:
    """Return a hidden test's source: cases seeded by `secret` and their answers, but no solution."""
    name, names = assignment.questions[index], assignment.namespace
    cases = names[f"cases_{name}"](random.Random(f"{secret}/{assignment.name}/{name}"))
    call, body = f"{name}(*arguments)", ""
    if observe := names.get(f"observe_{name}"):
        marking = "\n".join(cell.source for cell in assignment.cells if tag_of(cell) == "marking")
        body = next(ast.unparse(node) for node in definitions(marking) if node.name == observe.__name__)
        call = f"{observe.__name__}({name}, *arguments)"
    stored = checks.plain([[case, eval(call, names | {"arguments": deepcopy(case)})] for case in cases])
    body += f"\nfor arguments, stored in {stored!r}:\n    assert same(plain({call}), stored)"
    return _otter_test(name, "hidden", body)
