"""Entry script: `python -S start.py SETTINGS`. Gives this folder a package name of its own."""

import json
import os
import sys
from importlib import import_module
from types import ModuleType

if __name__ == "__main__":
    settings = json.loads(sys.argv.pop())
    sys.path[:] = settings["path"]
    package = sys.modules["_pacgrade"] = ModuleType("_pacgrade")
    package.__path__ = [os.path.dirname(__file__)]
    import_module(f"_pacgrade.{settings['role']}").main(settings)
