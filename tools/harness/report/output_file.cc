#include "tools/harness/report/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace icc::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write '" + path + "'");
}

bool write(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  return file.good();
}

// A sibling of the file, to be renamed over it. A symbolic link keeps pointing at the file.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& path)
      : target_(fs::weakly_canonical(path)),
        path_(target_ + "." + std::to_string(getpid()) + ".part") {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path_.c_str()); }

  bool fill(const std::string& text) const { return write(path_, text); }
  bool replace_target() const { return std::rename(path_.c_str(), target_.c_str()) == 0; }

 private:
  std::string target_;
  std::string path_;
};

}  // namespace

void require_writable(const std::string& path) {
  if (fs::is_directory(path)) refuse(path, EISDIR);
  if (fs::exists(path) && access(path.c_str(), W_OK) != 0) refuse(path, errno);
  if (fs::is_other(path)) return;
  const TemporaryFile temporary(path);
  if (!temporary.fill("")) refuse(path, errno);
}

void write_whole(const std::string& path, const std::string& text) {
  if (fs::is_other(path)) {  // A device or a pipe must not be replaced.
    if (!write(path, text)) refuse(path, errno);
    return;
  }
  const TemporaryFile temporary(path);
  if (!temporary.fill(text) || !temporary.replace_target()) refuse(path, errno);
}

}  // namespace icc::bench
