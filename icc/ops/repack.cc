#include "icc/ops/repack.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "icc/ops/copy.h"

namespace icc::core {
namespace {

// Shorter runs are moved faster by the packers' own loops, through a buffer that stays in the
// cache.
constexpr std::int64_t kShortestRun = 128;
constexpr std::int64_t kShortestLoneRun = 1024;  // One that has to be looked up by itself.
constexpr std::int64_t kBufferBytes = 8192;

// Cuts one long run into runs like the other side's.
void cut_like(Runs& runs, const Runs& other) {
  if (runs.length > other.length)
    runs = {runs.displacement, other.length, other.length, runs.length / other.length};
}

}  // namespace

void repack(Memory to, std::int64_t to_offset, Memory from, std::int64_t from_offset,
            std::int64_t bytes) {
  for (std::int64_t done = 0; done < bytes;) {
    Runs source = from.packer->first_runs(from_offset + done, bytes - done);
    Runs target = to.packer->first_runs(to_offset + done, bytes - done);
    cut_like(source, target);
    cut_like(target, source);
    const std::int64_t count = std::min(source.count, target.count);
    // A range that begins inside a run reaches the regular ones after it this way too.
    if (source.length >= (count > 1 ? kShortestRun : kShortestLoneRun) ||
        (done == 0 && count == 1)) {
      for (std::int64_t run = 0; run < count; ++run) {
        copy_bytes(displaced(to.base, target.displacement + run * target.stride),
                   displaced(from.base, source.displacement + run * source.stride), source.length);
      }
      done += count * source.length;
    } else {
      std::array<std::byte, kBufferBytes> buffer;
      const std::int64_t length = std::min(kBufferBytes, bytes - done);
      from.packer->pack(from.base, from_offset + done, length, buffer.data());
      to.packer->unpack(to.base, to_offset + done, length, buffer.data());
      done += length;
    }
  }
}

}  // namespace icc::core
