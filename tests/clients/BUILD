load("@icc_host_mpi//:paths.bzl", "FAMILY")
load(":client_test.bzl", "client_test")

[
    client_test(
        name = "scalapack_{}_test".format(name),
        args = [
            FAMILY,
            program,
            str(cases),
        ],
        families = [
            "mpich",
            "openmpi",
        ],
        inputs = [input],
        script = "scalapack_test.sh",
        tags = tags,
    )
    for name, program, input, cases, tags in [
        ("lu", "xdlu", "LU.dat", 20, []),
        (
            "cholesky",
            "xdllt",
            "LLT.dat",
            24,
            ["slow"],
        ),
        (
            "qr",
            "xdqr",
            "QR.dat",
            72,
            ["slow"],
        ),
    ]
]

client_test(
    name = "hpcc_test",
    families = ["openmpi"],
    inputs = ["hpccinf.txt"],
    script = "hpcc_test.sh",
    tags = ["slow"],
)

client_test(
    name = "mpi4py_test",
    families = ["openmpi"],
    inputs = ["collectives.py"],
    script = "mpi4py_test.sh",
    tags = ["slow"],
)
