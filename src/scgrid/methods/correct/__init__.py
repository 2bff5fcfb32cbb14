"""One module a corrector, named after it. Modules that start with an underscore are shared parts."""
