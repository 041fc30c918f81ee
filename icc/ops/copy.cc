#include "icc/ops/copy.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "icc/ops/builtin.h"

namespace icc::core {

#ifdef __x86_64__
namespace {

constexpr std::int64_t kLine = 64;
constexpr std::int64_t kLookAhead = 2048;

// `to` starts a cache line. Returns how many bytes it copied.
template <bool kBypassCache>
__attribute__((target("avx2,prfchw"))) std::int64_t copy_lines(std::byte* to, const std::byte* from,
                                                               std::int64_t bytes) {
  std::int64_t done = 0;
  for (; done + kLine <= bytes; done += kLine) {
    if (done + kLookAhead < bytes) {
      __builtin_prefetch(from + done + kLookAhead);
      if (!kBypassCache) __builtin_prefetch(to + done + kLookAhead, 1);
    }
    const auto* const source = reinterpret_cast<const __m256i*>(from + done);
    auto* const line = reinterpret_cast<__m256i*>(to + done);
    const __m256i first = _mm256_loadu_si256(source);
    const __m256i second = _mm256_loadu_si256(source + 1);
    if constexpr (kBypassCache) {
      _mm256_stream_si256(line, first);
      _mm256_stream_si256(line + 1, second);
    } else {
      _mm256_store_si256(line, first);
      _mm256_store_si256(line + 1, second);
    }
  }
  if (kBypassCache) _mm_sfence();
  return done;
}

}  // namespace
#endif

void copy_long(std::byte* to, const std::byte* from, std::int64_t bytes,
               [[maybe_unused]] bool bypass_cache) {
  std::int64_t done = 0;
#ifdef __x86_64__
  static const bool has_avx2 = best_instruction_set() >= InstructionSet::avx2;
  static const bool has_fast_string_moves = __builtin_cpu_is("intel");
  if (has_avx2 && (bypass_cache || !has_fast_string_moves)) {
    done = -reinterpret_cast<std::intptr_t>(to) & (kLine - 1);
    std::memmove(to, from, done);
    done +=
        (bypass_cache ? copy_lines<true> : copy_lines<false>)(to + done, from + done, bytes - done);
  }
#endif
  std::memmove(to + done, from + done, bytes - done);
}

}  // namespace icc::core
