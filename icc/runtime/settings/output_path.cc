#include "icc/runtime/settings/output_path.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

[[noreturn]] void reject_path(const std::string& cause) {
  reject("cannot write the file: " + cause +
         "; name one that rank 0 can write, such as profile.json");
}

}  // namespace

std::string writable_path(const std::string& typed) {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(typed, error);
  if (error) reject_path(error.message());
  if (is_directory(path, error)) reject_path("it is a directory");
  if (access(path.c_str(), W_OK) == 0) return path;
  if (errno != ENOENT) reject_path(std::generic_category().message(errno));
  const std::string directory = path.parent_path();
  if (access(directory.c_str(), W_OK | X_OK) != 0) {
    const std::string cause = std::generic_category().message(errno);
    reject_path(directory + ": " + cause);
  }
  return path;
}

}  // namespace icc::core
