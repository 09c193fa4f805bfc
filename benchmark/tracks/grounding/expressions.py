"""Array expressions from a whitelist. Nothing is ever passed to `eval`."""

import ast
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark.contracts.errors import Refusal

MOST_NODES = 80
_OPERATORS: dict[type[ast.AST], Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Eq: np.equal,
}
FUNCTIONS: dict[str, tuple[Any, int]] = {
    "abs": (np.abs, 1),
    "sqrt": (np.sqrt, 1),
    "log10": (np.log10, 1),
    "exp": (np.exp, 1),
    "minimum": (np.minimum, 2),
    "maximum": (np.maximum, 2),
    "where": (np.where, 3),
}


def evaluate(expression: str, fields: Mapping[str, NDArray[np.float32]]) -> NDArray[np.float32]:
    """True is 1 and false 0. A cell is NaN where any field is, and where the result is not finite."""
    try:
        tree = ast.parse(expression.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise Refusal("the expression is not well formed") from None
    if sum(1 for _ in ast.walk(tree)) > MOST_NODES:
        raise Refusal(f"an expression may have {MOST_NODES} parts at most")
    with np.errstate(all="ignore"):
        result = _value(tree, fields)
    missing = reduce(np.logical_or, (np.isnan(values) for values in fields.values()))
    return np.where(missing | ~np.isfinite(result), np.float32(np.nan), result)


def _value(node: ast.AST, fields: Mapping[str, NDArray[np.float32]]) -> Any:
    def apply(function: Any, *operands: ast.AST) -> Any:
        return np.asarray(function(*(_value(operand, fields) for operand in operands)), np.float32)

    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e30:
            return np.float32(number)
        case ast.Name(id=name) if name in fields:
            return fields[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], left, right)
        case ast.BoolOp(op, values):
            return apply(lambda *operands: reduce(_OPERATORS[type(op)], operands), *values)
        case ast.Call(ast.Name(id=name), arguments, []) if FUNCTIONS.get(name, (None, -1))[1] == len(
            arguments
        ):
            return apply(FUNCTIONS[name][0], *arguments)
    raise Refusal(
        f"{ast.unparse(node)[:60]!r} is not allowed; use numbers, {', '.join(fields)}, arithmetic, one comparison "
        f"at a time, and, or, not, and {', '.join(FUNCTIONS)}"
    )
