"""Speed, memory and fidelity, each beside its baseline. `python -m benchmarks.NAME` runs one."""
