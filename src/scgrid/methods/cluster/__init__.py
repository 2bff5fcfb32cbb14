"""One module a clustering algorithm, named after it. Modules that start with an underscore are shared parts.

Each has `cluster(values, *, kind, populations, seed)`, which gives integer labels and -1 for a cell that it drops,
and `estimate(cells, columns)`. `KINDS` names the corrector outputs that it takes, and `LIBRARIES` lists the
modules that it imports when called.
"""
