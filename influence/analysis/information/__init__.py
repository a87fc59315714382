"""The value of information about chance nodes or parameters, and that of a study."""
