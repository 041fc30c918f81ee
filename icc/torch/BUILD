load("@local_config_platform//:constraints.bzl", "HOST_CONSTRAINTS")
load("//bazel:rules.bzl", "icc_binary")
load("//bazel:version.bzl", "VERSION")

package(default_visibility = ["//:__subpackages__"])

CORE = "//icc:libicc.so.1"

PLATFORM = "linux_" + HOST_CONSTRAINTS[0].split(":")[-1]

# It finds the core beside itself in the wheel, and in PREFIX/lib once it is installed.
icc_binary(
    name = "libicc_torch.so",
    srcs = glob([
        "native/*.cc",
        "native/*.h",
    ]),
    additional_linker_inputs = [CORE],
    linkopts = [
        "$(location {})".format(CORE),
        "-Wl,-rpath,$$ORIGIN:$$ORIGIN/../..",
        "-Wl,--version-script=$(location native/exports.lds)",
        "-Wl,-z,defs",
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        "native/exports.lds",
        "//icc:headers",
        "//icc/base",
        "@icc_host_mpi//:mpi",
    ],
)

filegroup(
    name = "package",
    srcs = glob(["icc_torch/*.py"]) + [":libicc_torch.so"],
)

genrule(
    name = "versioned_metadata",
    srcs = ["metadata/METADATA.in"],
    outs = ["METADATA"],
    cmd = "sed s/@VERSION@/{}/ $< >$@".format(VERSION),
)

filegroup(
    name = "dist_info",
    srcs = [
        "METADATA",
        "metadata/entry_points.txt",
    ],
)

genrule(
    name = "wheel",
    srcs = [
        ":dist_info",
        ":package",
        CORE,
    ],
    outs = ["icc_torch-{}-py3-none-{}.whl".format(VERSION, PLATFORM)],
    cmd = """
stage=$$(mktemp -d)
trap 'rm -rf "$$stage"' EXIT
info=$$stage/icc_torch-{version}.dist-info
install -D -t "$$stage/icc_torch" $(locations :package) $(location {core})
install -D -m 644 -t "$$info" $(locations :dist_info)
printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\nTag: py3-none-{platform}\\n' >"$$info/WHEEL"
SOURCE_DATE_EPOCH=946684800 python3 -m wheel pack --dest-dir $(@D) "$$stage" >/dev/null
""".format(
        core = CORE,
        platform = PLATFORM,
        version = VERSION,
    ),
    visibility = ["//visibility:public"],
)
