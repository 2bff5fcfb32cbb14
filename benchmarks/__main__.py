"""Runs every benchmark, one after another, each in a fresh process."""

import subprocess
import sys

from scgrid.core.discovery import public_modules

failed = []
for name, module in public_modules("benchmarks").items():
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", module]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
