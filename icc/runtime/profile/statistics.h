// Counts and times one interface's calls on this rank, for ICC_STATS.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "icc/runtime/profile/comparison.h"
#include "icc/runtime/profile/tally.h"

namespace icc::core {

class PlanCache;

// It works before MPI starts and after it ends.
class Stopwatch {
 public:
  double seconds() const { return now() - start_; }

 private:
  static double now();

  double start_ = now();
};

struct CallRecord {
  std::string_view collective{};
  std::string_view algorithm{};    // If iCC ran the call.
  std::string_view host_reason{};  // If the host did.
  std::optional<std::int64_t> bytes{};
  double seconds = 0;
  std::optional<double> waiting_seconds{};  // Part of `seconds`, if that was measured.
  std::optional<Turn> turn{};
};

class Statistics {
 public:
  void add(const CallRecord& call) noexcept;
  void add_host_time(std::string_view collective, double seconds) noexcept;  // To a counted call.

  // Whose plans to count. Null, before that cache ends, keeps the counts that it has reached.
  void watch(const PlanCache* plans);

  void add_to(RankProfile& profile);

  // The short form, of this rank alone.
  void print_taken_calls();
  void print_host_calls();

 private:
  struct Row {
    Tally taken;
    Tally left_to_host;
    Comparison comparison;
  };

  void count_plans();
  std::vector<std::string_view> names_in_order() const;

  Stopwatch run_;
  std::mutex mutex_;
  const PlanCache* plans_ = nullptr;
  std::map<std::string, Row, std::less<>> rows_;
};

}  // namespace icc::core
