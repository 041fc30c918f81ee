// Sockets and caches are found from a directory like the kernel's.

#include "icc/transport/locality.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace icc::core {
namespace {

// Two sockets of two caches of two cores, numbered by turns between the sockets.
std::string make_machine() {
  const std::filesystem::path root = testing::TempDir() + "/cpu";
  const auto write = [](const std::filesystem::path& path, const std::string& text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  for (int core = 0; core < 8; ++core) {
    const std::filesystem::path home = root / ("cpu" + std::to_string(core));
    const int first = core / 4 * 4 + core % 2;
    write(home / "topology/physical_package_id", std::to_string(core % 2));
    write(home / "cache/index0/level", "2");
    write(home / "cache/index0/size", "512K");
    write(home / "cache/index0/shared_cpu_list", std::to_string(core));
    write(home / "cache/index1/level", "3");
    write(home / "cache/index1/size", "32768K");
    write(home / "cache/index1/shared_cpu_list",
          std::to_string(first) + "," + std::to_string(first + 2));
  }
  return root;
}

std::tuple<int, int, std::int64_t> found_on(std::initializer_list<int> cores,
                                            const std::string& machine = make_machine()) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) CPU_SET(core, &set);
  const BoundCores found = BoundCores::find(set, machine);
  return {found.locality.socket, found.locality.cache, found.cache_bytes >> 20};
}

TEST(Locality, FollowsTheBinding) {
  EXPECT_EQ(found_on({7}), std::tuple(1, 5, 32));
  EXPECT_EQ(found_on({0, 2}), std::tuple(0, 0, 32));
  EXPECT_EQ(found_on({1, 3, 5, 7}), std::tuple(1, -1, 64));
  EXPECT_EQ(found_on({0, 1, 2, 3, 4, 5, 6, 7}), std::tuple(-1, -1, 128));
}

TEST(Locality, IsUnknownIfTheKernelDoesNotSay) {
  EXPECT_EQ(found_on({3}, testing::TempDir() + "/nothing"), std::tuple(-1, -1, 0));
}

}  // namespace
}  // namespace icc::core
