"""iCC's version, as pkg-config, CMake and the archive's name give it."""

VERSION = "1.0.0"
