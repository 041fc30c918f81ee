"""Fortran programs that use Adjoinable MPI."""

load("@icc_host_mpi//:paths.bzl", "IS_STANDARD_ABI")

def adjoint_fortran_binary(name, src, includes = [], **kwargs):
    """Compiles one file with the host's mpifort, and links it with the shared libraries.

    Args:
      name: the program's.
      src: the source.
      includes: files beside it that it includes.
      **kwargs: for the genrule, such as testonly.
    """
    mpifort = Label("@icc_host_mpi//:mpifort")
    libraries = [Label("//icc/adjoint:libicc_ampi.so.1"), Label("//icc:libicc.so.1")]
    root = "/".join([".."] * len(native.package_name().split("/")))
    native.genrule(
        name = name + "_compiled",
        srcs = [src, Label("//icc/adjoint:header_files")] + includes + libraries,
        outs = [name + "_program"],
        cmd = " ".join([
            "$(location {}) $(location {}) -o $@ -O1 -Iicc/adjoint".format(mpifort, src),
            # Without interfaces, gfortran objects to one routine taking buffers of different types.
            "-fallow-argument-mismatch -w -ffree-line-length-none -Wl,--no-as-needed",
        ] + [
            "$(location {}) '-Wl,-rpath,$$ORIGIN/{}/{}'".format(library, root, library.package)
            for library in libraries
        ]),
        executable = True,
        target_compatible_with = [Label("//bazel:never")] if IS_STANDARD_ABI else [],
        tools = [mpifort],
        **kwargs
    )
    native.sh_binary(name = name, srcs = [name + "_program"], data = libraries, **kwargs)
