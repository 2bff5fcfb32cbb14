"""How scgrid's own processes begin. The argument names a module with a function `main`."""

import sys
from importlib import import_module

from scgrid.core.importing import kept_for_good

if __name__ == "__main__":
    with kept_for_good():
        module = import_module(sys.argv[1])
    module.main()
