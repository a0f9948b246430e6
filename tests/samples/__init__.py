"""Small artifacts written for these tests, with invented values.

Each module defines `SAMPLES`: by format id, the files of one clean artifact as {name: bytes}, lead file first.
The tests that cut, corrupt, rename and re-save every format find them here.
"""

import importlib
import pkgutil


def all_samples():
    modules = (importlib.import_module(f"samples.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {name: files for module in modules for name, files in module.SAMPLES.items()}
