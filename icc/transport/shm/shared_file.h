// One rank's shared memory.
//
// It is a file in /dev/shm that never has a name, so nothing is left behind however the job ends.
// Local peers open it through /proc, which the kernel allows only to the same user.
#pragma once

#include <cstddef>
#include <cstdint>

namespace icc::core {

class SharedFile {
 public:
  // Where a local peer finds it.
  struct Handle {
    int pid = 0;
    int descriptor = -1;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
  };

  // Both give an invalid shared file if anything stands in the way. The memory is zero, and all of
  // it is allocated, so that a full /dev/shm cannot raise a signal later.
  static SharedFile create(std::size_t bytes);
  static SharedFile open(const Handle& handle, std::size_t bytes);

  SharedFile() = default;
  SharedFile(SharedFile&& other) noexcept;
  SharedFile& operator=(SharedFile&& other) noexcept;
  ~SharedFile();

  bool is_valid() const { return memory_ != nullptr; }
  std::byte* memory() const { return memory_; }
  const Handle& handle() const { return handle_; }

  void seal();  // Nobody can open it after this.

 private:
  void map(int descriptor, std::size_t bytes);

  std::byte* memory_ = nullptr;
  std::size_t bytes_ = 0;
  Handle handle_;
};

bool process_is_alive(int pid);

// One copy between this process and another. Returns whether the kernel made all of it.
bool read_process(int pid, std::uintptr_t from, std::byte* to, std::int64_t bytes);
bool write_process(int pid, const std::byte* from, std::uintptr_t to, std::int64_t bytes);

}  // namespace icc::core
