"""The method contract, the registry and the methods."""
