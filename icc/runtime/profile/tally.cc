#include "icc/runtime/profile/tally.h"

#include <iomanip>
#include <limits>
#include <locale>
#include <sstream>

namespace icc::core {
namespace {

// Calls visit with the same number of each tally, for every number that one has.
template <typename Visit, typename... Tallies>
void for_each_number(Visit visit, Tallies&... tallies) {
  visit(tallies.calls...);
  visit(tallies.calls_without_check...);
  visit(tallies.bytes...);
  visit(tallies.plans_built...);
  visit(tallies.seconds...);
  visit(tallies.waiting_seconds...);
  for (int bin = 0; bin < kBins; ++bin) visit(tallies.lengths[bin]...);
  visit(tallies.estimate.calls...);
  visit(tallies.estimate.calls_left_out...);
  visit(tallies.estimate.icc_seconds...);
  visit(tallies.estimate.host_seconds...);
  visit(tallies.estimate.variance...);
}

void write(std::ostream& out, const CallsByName& counts) {
  out << counts.size() << ' ';
  for (const auto& [name, calls] : counts) out << std::quoted(name) << ' ' << calls << ' ';
}

void read(std::istream& in, CallsByName& counts) {
  int size = 0;
  in >> size;
  for (std::string name; size > 0 && in >> std::quoted(name); --size) in >> counts[name];
}

}  // namespace

std::string listed(const CallsByName& counts) {
  std::string text;
  for (const auto& [name, calls] : counts)
    text.append(text.empty() ? "" : ", ").append(name).append(" ").append(std::to_string(calls));
  return text;
}

void Estimate::add(const Estimate& independent) {
  calls += independent.calls;
  calls_left_out += independent.calls_left_out;
  icc_seconds += independent.icc_seconds;
  host_seconds += independent.host_seconds;
  variance += independent.variance;
}

void Tally::add(const Tally& other) {
  for_each_number([](auto& sum, auto term) { sum += term; }, *this, other);
  for (const auto& [name, count] : other.algorithms) algorithms[name] += count;
  for (const auto& [name, count] : other.host_reasons) host_reasons[name] += count;
}

std::string serialise(const RankProfile& profile) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::setprecision(std::numeric_limits<double>::max_digits10) << profile.run_seconds << ' ';
  for (const auto& [name, tally] : profile.tallies) {
    out << name << ' ';
    for_each_number([&](auto number) { out << number << ' '; }, tally);
    write(out, tally.algorithms);
    write(out, tally.host_reasons);
  }
  return out.str();
}

RankProfile deserialise(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  RankProfile profile;
  in >> profile.run_seconds;
  for (std::string name; in >> name;) {
    Tally& tally = profile.tallies[name];
    for_each_number([&](auto& number) { in >> number; }, tally);
    read(in, tally.algorithms);
    read(in, tally.host_reasons);
  }
  return profile;
}

}  // namespace icc::core
