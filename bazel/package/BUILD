load(":package.bzl", "package_files")

package(default_visibility = ["//:__pkg__"])

package_files(
    name = "pkg_config",
    templates = glob(["*.pc.in"]),
)

package_files(
    name = "cmake",
    templates = glob(["*.cmake.in"]),
)
