#include "icc/transport/shm/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

namespace icc::core {
namespace {

// Growing a file past this limit raises a signal.
bool may_create_file_of(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= bytes;
}

iovec span_of(std::uintptr_t address, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<void*>(address), static_cast<std::size_t>(bytes)};
}

}  // namespace

SharedFile SharedFile::create(std::size_t bytes) {
  SharedFile file;
  if (!may_create_file_of(bytes)) return file;
  const int descriptor =
      ::open("/dev/shm", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  file.handle_.descriptor = descriptor;
  struct stat status {};
  if (descriptor < 0 || posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) != 0 ||
      fstat(descriptor, &status) != 0) {
    return {};
  }
  file.handle_ = {getpid(), descriptor, status.st_dev, status.st_ino};
  file.map(descriptor, bytes);
  return file;
}

SharedFile SharedFile::open(const Handle& handle, std::size_t bytes) {
  SharedFile file;
  const std::string path =
      "/proc/" + std::to_string(handle.pid) + "/fd/" + std::to_string(handle.descriptor);
  // In another container, the same process id may be somebody else's.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_dev != handle.device ||
      status.st_ino != handle.inode) {
    return file;
  }
  file.handle_ = handle;
  file.handle_.descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file.handle_.descriptor >= 0) file.map(file.handle_.descriptor, bytes);
  file.seal();
  return file;
}

void SharedFile::map(int descriptor, std::size_t bytes) {
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) return;
  madvise(memory, bytes, MADV_DONTFORK);  // A child that outlives the job would keep it.
  memory_ = static_cast<std::byte*>(memory);
  bytes_ = bytes;
}

SharedFile::SharedFile(SharedFile&& other) noexcept { *this = std::move(other); }

SharedFile& SharedFile::operator=(SharedFile&& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(bytes_, other.bytes_);
  std::swap(handle_, other.handle_);
  return *this;
}

SharedFile::~SharedFile() {
  seal();
  if (is_valid()) munmap(memory_, bytes_);
}

void SharedFile::seal() {
  if (handle_.descriptor >= 0) close(std::exchange(handle_.descriptor, -1));
}

bool process_is_alive(int pid) {
  const int descriptor =
      ::open(("/proc/" + std::to_string(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno != ENOENT && errno != ESRCH;
  std::array<char, 512> buffer{};
  const ssize_t length = read(descriptor, buffer.data(), buffer.size());
  close(descriptor);
  // "pid (name) state ...". The state is the first thread's, and is Z from when that one ends. The
  // process lives on while it has others, and the 18th field after the name counts them all.
  constexpr int kThreadsField = 18;
  const std::string_view text(buffer.data(), length > 0 ? length : 0);
  std::size_t at = text.rfind(") ");
  if (at == std::string_view::npos || !text.substr(at).starts_with(") Z")) return true;
  for (int field = 0; field < kThreadsField; ++field) at = text.find(' ', at) + 1;
  return std::atoi(&buffer[at]) > 1;
}

bool read_process(int pid, std::uintptr_t from, std::byte* to, std::int64_t bytes) {
  const iovec local = span_of(reinterpret_cast<std::uintptr_t>(to), bytes);
  const iovec remote = span_of(from, bytes);
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == bytes;
}

bool write_process(int pid, const std::byte* from, std::uintptr_t to, std::int64_t bytes) {
  const iovec local = span_of(reinterpret_cast<std::uintptr_t>(from), bytes);
  const iovec remote = span_of(to, bytes);
  return process_vm_writev(pid, &local, 1, &remote, 1, 0) == bytes;
}

}  // namespace icc::core
