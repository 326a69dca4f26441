"""Hermes loads this file on its own, outside any package. It loads the plugin as one, and hands over its routes."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

PACKAGE = "_hmem_dashboard"

sys.modules.setdefault(PACKAGE, ModuleType(PACKAGE)).__path__ = [str(Path(__file__).parents[1])]
router = importlib.import_module(f"{PACKAGE}.dashboard.routes").router
