"""Every public name of the first release is still there, and every function takes the arguments that it took.

tests/data/names-1.0.txt lists them, a module and a name to a line. Never regenerate it.
"""

import importlib
import inspect
from collections import defaultdict

import pytest

from support.homes import DATA

RELEASED = defaultdict(list)
for line in (DATA / "names-1.0.txt").read_text("utf-8").splitlines():
    module_name, _, declared = line.partition(" ")
    RELEASED[module_name].append(declared)


def fault(module, declared):
    path, _, listed = declared.rstrip(")").partition("(")
    outer, _, member = path.partition(".")
    if not hasattr(module, outer):
        return "is gone"
    found = getattr(module, outer)
    if member and not hasattr(found, member):
        return None if any(member in inspect.get_annotations(base) for base in found.__mro__) else "is gone"
    if "(" not in declared:
        return None
    function = getattr(found, member) if member else found
    before, _, after = (part.replace(",", " ").split() for part in listed.partition("*"))
    signature = inspect.signature(function)
    instance = [None] * ("self" in signature.parameters)
    try:
        bound = signature.bind(*instance, *before, **dict.fromkeys(after))
    except TypeError as error:
        return str(error)
    return next((f"{name} has moved or been renamed" for name in before if bound.arguments.get(name) != name), None)


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_module_keeps_its_names(name):
    module = importlib.import_module(name)
    assert {declared: found for declared in RELEASED[name] if (found := fault(module, declared))} == {}


@pytest.mark.parametrize("declared", ["gone", "Home.gone", "find_home(path)", "find_home(explicit, other)"])
def test_the_check_can_fail(declared):
    assert fault(importlib.import_module("hmem.host.home"), declared)
