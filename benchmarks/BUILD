# The labels and paths that the documentation gives. Each benchmark lives in a folder of its own.

load("//bazel:rules.bzl", "icc_library")

package(default_visibility = [":users"])

# Neither the library nor its tools may depend on a benchmark.
package_group(
    name = "users",
    packages = [
        "-//icc/...",
        "-//tools/...",
        "//...",
    ],
)

# A symbolic link, as the source is meant to be given to any MPI's compiler.
exports_files(["back_to_back.c"])

[alias(
    name = name,
    actual = actual,
) for name, actual in {
    "adjoint": "//benchmarks/adjoint",
    "compare": ":icc-bench",
    "mesh": "//benchmarks/simulated:mesh",
    "summarise": "//benchmarks/collectives:summarise",
    "torch": "//benchmarks/torch",
}.items()]

# A plain build does not install what these need.
[alias(
    name = name,
    actual = "//benchmarks/" + name,
    tags = ["manual"],
) for name in [
    "applications",
    "armci",
]]

# Unlike an alias, this also gives bazel-bin/benchmarks/NAME, to start under mpiexec.
[sh_binary(
    name = name,
    srcs = ["//benchmarks/collectives:" + name],
) for name in [
    "back_to_back",
    "icc-bench",
    "memory",
    "waiting",
]]

alias(
    name = "alternate",
    actual = ":harness",
)

# Each header "benchmarks/NAME.h" that was released, and its name in tools/harness.
HEADERS = {
    "alternate": "alternate",
    "launch": "launch",
    "options": "options",
    "report/formats": "report/formats",
    "report/output_file": "report/output_file",
    "report/results": "report/results",
    "report/sizes": "sizes",
    "report/table": "report/table",
    "turn": "turn",
    "world": "mpi_job",
}

FORWARD = """#include "tools/harness/{}.h"
#include "tools/harness/mpi_job.h"
namespace icc::bench {{
using Failure = JobFailure;
using World = MpiJob;
}}
"""

[genrule(
    name = "forward_" + name.replace("/", "_"),
    outs = [name + ".h"],
    cmd = "printf '{}' >$@".format(FORWARD.format(new_name)),
) for name, new_name in HEADERS.items()]

icc_library(
    name = "harness",
    hdrs = [name + ".h" for name in HEADERS],
    deps = ["//tools/harness:alternate"],
)
