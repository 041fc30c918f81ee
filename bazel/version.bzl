"""iCC's version, as the tools, pkg-config, CMake and the archive give it. MODULE.bazel repeats it."""

VERSION = "1.0.0"
