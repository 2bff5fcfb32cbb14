"""One module a classifier, named after it. Modules that start with an underscore are shared parts."""
