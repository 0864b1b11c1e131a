"""Patterns are compiled on first use, so a mistake in a rare one would otherwise wait for a user."""

import pkgutil
from importlib import import_module

import models
from models.patterns import LazyPattern


def test_every_pattern_compiles():
    names = [found.name for found in pkgutil.walk_packages(models.__path__, "models.")]
    modules = [import_module(name) for name in names if ".migrations." not in name]
    patterns = [one for module in modules for one in vars(module).values() if isinstance(one, LazyPattern)]
    assert len(patterns) > 100
    for pattern in patterns:
        assert pattern.groups >= 0
