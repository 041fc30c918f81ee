// A caller's buffer, seen as the bytes that it packs to.
#pragma once

#include <cstddef>
#include <cstdint>

namespace icc::core {

// Runs of one length, `stride` apart.
struct Runs {
  std::int64_t displacement;
  std::int64_t length;
  std::int64_t stride = 0;
  std::int64_t count = 1;
};

// How packed bytes lie in a buffer that has gaps or another order.
class Packer {
 public:
  virtual ~Packer() = default;

  // Move the packed bytes [offset, offset + length) out of, or into, the buffer at `base`.
  virtual void pack(const std::byte* base, std::int64_t offset, std::int64_t length,
                    std::byte* packed) const = 0;
  virtual void unpack(std::byte* base, std::int64_t offset, std::int64_t length,
                      const std::byte* packed) const = 0;

  // Where some of the first of those bytes lie: at least one, and as many as it can tell quickly.
  virtual Runs first_runs(std::int64_t offset, std::int64_t length) const = 0;
};

// Adds as integers, since MPI_BOTTOM makes a null base legal.
template <typename Byte>
Byte* displaced(Byte* base, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Byte*>(reinterpret_cast<std::uintptr_t>(base) + bytes);
}

struct Memory {
  Memory() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Memory(const void* address, const Packer* scattered = nullptr)
      : base(static_cast<std::byte*>(const_cast<void*>(address))), packer(scattered) {}

  std::byte* base = nullptr;
  const Packer* packer = nullptr;  // Null if the buffer is packed already.
};

}  // namespace icc::core
