#include "icc/runtime/stall_report.h"

#include <algorithm>
#include <sstream>

#include "icc/base/failure.h"
#include "icc/base/report.h"
#include "icc/transport/notices.h"

namespace icc::core {
namespace {

std::string listed(const std::vector<int>& ranks) {
  constexpr std::size_t kMostListed = 8;
  std::string text = ranks.size() == 1 ? "world rank " : "world ranks ";
  for (std::size_t index = 0; index < std::min(ranks.size(), kMostListed); ++index) {
    text += (index > 0 ? ", " : "") + std::to_string(ranks[index]);
  }
  if (ranks.size() > kMostListed)
    text += " and " + std::to_string(ranks.size() - kMostListed) + " more";
  return text;
}

std::ostringstream opening(const std::string& call, const MemberList& members, double seconds) {
  std::ostringstream text;
  text << call << " on the communicator of " << listed(members.ranks) << " timed out after "
       << seconds << " s without progress: world rank " << members.ranks[members.position];
  return text;
}

[[noreturn]] void announce(const Stall& stall, const std::string& text, const Route* route) {
  if (!stall.was_notified) {
    report(text);
    if (route != nullptr) notify_others(Notice::time_out, *route);
  }
  throw ReportedFailure(Code::timeout, text);
}

}  // namespace

void report_stall(const Stall& stall, const std::string& call, const MemberList& members,
                  std::string_view algorithm, double seconds, const Route* route) {
  std::ostringstream text = opening(call, members, seconds);
  if (stall.awaited.empty()) {
    text << " is waiting for the others to make their first call on it";
  } else {
    std::vector<int> awaited = stall.awaited;
    std::ranges::sort(awaited);
    awaited.erase(std::unique(awaited.begin(), awaited.end()), awaited.end());
    text << " is in round " << stall.round << " of " << stall.rounds << " of '" << algorithm
         << "', waiting for " << listed(awaited);
  }
  text
      << "; check that all ranks make this call (ICC_VERIFY=1 compares them), or raise ICC_TIMEOUT";
  announce(stall, text.str(), route);
}

void report_message_stall(const Stall& stall, const std::string& call, const MemberList& members,
                          const Route& route) {
  std::ostringstream text = opening(call, members, route.time_limit);
  text << " is waiting for it; check that each send has a receive with its rank and tag, or raise "
          "ICC_TIMEOUT";
  announce(stall, text.str(), &route);
}

}  // namespace icc::core
