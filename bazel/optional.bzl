"""The optional libraries, which are built on libicc.so and which it does not need.

An entry NAME here, and optional_library in its package, give lib/libicc_NAME.so, its headers, the
pkg-config module icc-NAME, the CMake target icc::NAME and the Bazel target //:icc_NAME.
"""

load(":rules.bzl", "icc_binary", "icc_library")

OPTIONAL_LIBRARIES = {
    "ampi": struct(
        description = "Adjoinable MPI, for derivatives through communication",
        package = "//icc/adjoint",
    ),
    "gmr": struct(
        description = "Global memory regions, for one-sided access",
        package = "//icc/gmr",
    ),
}

def _soname(library):
    return "libicc_{}.so.1".format(library)

def optional_library(name, library, hdrs, srcs, deps = []):
    """Defines the static library, `headers`, `header_files` and libicc_LIBRARY.so.1.

    Args:
      name: the static library's, which is that of the package.
      library: its key in OPTIONAL_LIBRARIES. The package's libicc_LIBRARY.lds lists the exports.
      hdrs: the public headers, which dependants include by their paths within the package.
      srcs: the sources and private headers. They reach the engine only through libicc.so's exports.
      deps: what else they need.
    """
    core = Label("//icc:libicc.so.1")
    exports = "libicc_{}.lds".format(library)
    native.filegroup(name = "header_files", srcs = hdrs)
    icc_library(
        name = "headers",
        hdrs = hdrs,
        strip_include_prefix = "/" + native.package_name(),
        deps = [Label("@icc_host_mpi//:mpi")],
    )
    icc_library(
        name = "body",
        srcs = srcs,
        visibility = ["//visibility:private"],
        deps = deps + [":headers", Label("//icc:headers"), Label("//icc/mpi:guard"), Label("//icc/mpi/types:bridged")],
        alwayslink = True,
    )
    icc_library(name = name, deps = [":body", Label("//icc")])

    # This is for installing: it looks for the core beside itself. Were the core in srcs or deps,
    # Bazel would add its own directories to the run path.
    icc_binary(
        name = _soname(library),
        additional_linker_inputs = [core],
        linkopts = [
            "$(location {})".format(core),
            "-Wl,-rpath,$$ORIGIN",
            "-Wl,-soname," + _soname(library),
            "-Wl,--version-script=$(location {})".format(exports),
            "-Wl,-z,defs",
            # Exit handlers, and the callbacks that MPI holds, must survive dlclose.
            "-Wl,-z,nodelete",
        ],
        linkshared = True,
        deps = [exports, ":body"],
    )

def optional_files():
    """What the optional libraries add to an installer's files.

    Returns:
      Each target, and its directory under the prefix.
    """
    files = {}
    for library, entry in OPTIONAL_LIBRARIES.items():
        files[entry.package + ":header_files"] = "include"
        files[entry.package + ":" + _soname(library)] = "lib"
    return files

def optional_links():
    """What the optional libraries add to an installer's links."""
    return {"lib/libicc_{}.so".format(library): _soname(library) for library in OPTIONAL_LIBRARIES}
