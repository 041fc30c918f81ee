"""Stands in for rules_python, which Bazel loads but iCC does not use and Debian does not ship."""

def _unused(**_kwargs):
    pass

py_binary = _unused
py_library = _unused
py_test = _unused
