"""`scgrid run`, as the script that `ray submit` sends to the head node."""

import sys

from scgrid.cli.main import main

sys.argv.insert(1, "run")
main()
