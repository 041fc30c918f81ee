// All ranks' profiles as one, and its two forms.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "icc/runtime/profile/tally.h"

namespace icc::core {

// Over the ranks. One that never made the call counts with no time.
struct Spread {
  double least = 0;
  double mean = 0;
  double most = 0;
  int rank_with_most = 0;
};

// Times are means over the ranks.
struct Saving {
  double icc_seconds = 0;
  double host_seconds = 0;
  double noise_seconds = 0;

  double seconds() const { return host_seconds - icc_seconds; }
};

struct SummaryRow {
  Tally sum;
  Spread seconds;
  Spread waiting;
  Spread transfer;
  double share_of_run = 0;
  Saving saving;

  std::string_view verdict() const;
};

struct Summary {
  int ranks = 0;
  bool covers_all_ranks = false;
  bool compares = false;
  double run_seconds = 0;  // The mean.
  std::map<std::string, SummaryRow> collectives;
  SummaryRow total;
};

Summary summarise(std::span<const RankProfile> ranks, bool covers_all_ranks);

std::vector<std::string> as_lines(const Summary& summary);
std::string as_json(const Summary& summary);

}  // namespace icc::core
