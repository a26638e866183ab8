"""The rules of an assignment that an instructor's secret varies.

A cell tagged "rules" declares each as `LIMIT = one_of(3, 2, 4)`. Code uses it as `LIMIT`, and prose as
`{{LIMIT}}`. A build writes the value in place of the name, so a notebook has no constant for a copied
solution to read.
"""

import ast
import random
import re
from collections.abc import Mapping, Sequence

type Value = str | float


def one_of[T](public: T, *private: T) -> T:
    """Declare a rule's values, and return the public one, so that a source runs as an ordinary script."""
    return public


def declared(source: str) -> dict[str, list[Value]]:
    """Return the values of each rule that a cell declares, the public one first."""
    return {
        ast.unparse(node.targets[0]): list(map(ast.literal_eval, node.value.args))
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
    }


def choose(options: Mapping[str, Sequence[Value]], seed: str) -> dict[str, Value]:
    """Choose a value for each rule. None is the public one, so no secret makes the public solution right."""
    return {name: random.Random(f"{seed}/{name}").choice(values[1:]) for name, values in options.items()}


def fill(source: str, rules: Mapping[str, Value], is_code: bool) -> str:
    """Write the rules' values into a cell's source."""
    names = "|".join(rules)
    if is_code:
        return re.sub(rf"\b({names})\b", lambda found: repr(rules[found[1]]), source)
    return re.sub(rf"\{{\{{({names})\}}\}}", lambda found: str(rules[found[1]]), source)
