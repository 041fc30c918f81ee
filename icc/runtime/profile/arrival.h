// To tell waiting from transfer, a profile times an arrival check before each call: a collective
// of next to no data that waits for the same ranks as the call would.
#pragma once

#include <cstdint>
#include <optional>

#include "icc/runtime/settings/settings.h"
#include "icc/schedule/traits.h"

namespace icc::core {

// A check must not come before a verification, nor be the call that a time-out names.
inline bool checks_arrival(const Settings& settings) {
  return settings.stats && !settings.verify && settings.timeout_seconds == 0;
}

// For a call whose length the ranks do not share. A rank that only sends can run ahead.
constexpr Collective arrival_check_for(Collective collective) {
  const Traits& traits = traits_of(collective);
  if (traits.flow == Flow::from_root) return Collective::bcast;
  if (traits.flow == Flow::to_root) return Collective::reduce;
  return traits.family == Collective::scan ? Collective::scan : Collective::barrier;
}

// An empty call waits for nobody, and the sender of a long message waits for its receiver.
constexpr std::optional<Collective> arrival_check_for(Collective collective, std::int64_t bytes,
                                                      int ranks) {
  constexpr std::int64_t kLongestEagerMessage = 8 << 10;
  if (ranks == 1) return {};
  if (collective == Collective::barrier || !traits_of(collective).shares_sizes)
    return arrival_check_for(collective);
  if (bytes == 0) return {};
  const std::int64_t message = has_equal_blocks(collective) ? bytes / ranks : bytes;
  return message > kLongestEagerMessage ? Collective::barrier : arrival_check_for(collective);
}

}  // namespace icc::core
