#include "icc/runtime/settings/placement_file.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "icc/base/failure.h"
#include "icc/runtime/settings/text.h"

namespace icc::core {
namespace {

using Text = std::string_view;

std::vector<Text> fields_of(Text line) {
  std::vector<Text> fields = split(line, " \t,;:=|()[]\"'");
  // A table may have a rule under its header.
  std::erase_if(fields, [](Text field) { return field.find_first_not_of("-+") == Text::npos; });
  return fields;
}

// A spreadsheet may write 3 as 3.0.
std::optional<int> number_in(Text field) {
  int value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  const Text rest = field.substr(end - field.data());
  const bool is_whole =
      rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == Text::npos);
  return error == std::errc{} && is_whole ? std::optional(value) : std::nullopt;
}

bool is_number(Text field) { return number_in(field).has_value(); }

// An address such as 10.0.0.1 is a name too, but 1.5 is a wrong coordinate.
bool is_name(Text field) {
  return field.find_first_not_of("0123456789.+-") != Text::npos ||
         std::ranges::count(field, '.') == 3;
}

Text without_domain(Text host) {
  return host.find_first_not_of("0123456789.") == Text::npos ? host
                                                             : host.substr(0, host.find('.'));
}

std::ptrdiff_t numbers_in(const TextLine& line) {
  return std::ranges::count_if(fields_of(line.text), is_number);
}

// Among the lines above the first entry, which has `width` fields. It has no numbers. A title may
// have none either, so one with just a word for each field is preferred.
const TextLine* header_among(std::span<const TextLine> lines, std::size_t width) {
  constexpr std::size_t kFewWords = 2;
  const TextLine* other = nullptr;
  for (const TextLine& line : lines) {
    const std::size_t words = numbers_in(line) == 0 ? fields_of(line.text).size() : 0;
    if (words == width) return &line;
    if (words > std::min(width, kFewWords)) other = &line;
  }
  return other;
}

}  // namespace

PlacementFile::PlacementFile(std::string source, Text text, TopologySetting machine)
    : source_(std::move(source)), machine_(std::move(machine)) {
  if (!machine_.has_links()) {
    reject_file("coordinates need a mesh or torus, and the topology is " + machine_.text() +
                "; set ICC_TOPOLOGY to one, such as torus:4x4x8");
  }
  std::vector<TextLine> lines;
  try {
    lines = lines_of(text, kPlacementFile);
  } catch (const Failure& failure) {
    reject_file(failure.what());
  }
  read(lines);
  if (entries_.empty()) reject_file("it places nothing; write a line for each rank or host");
  find_nodes();
  drop_repeats();
}

void PlacementFile::read(const std::vector<TextLine>& lines) {
  const auto is_entry = [&](const TextLine& line) {
    const auto numbers = numbers_in(line);
    return numbers >= std::ssize(machine_.sides) && std::ssize(fields_of(line.text)) <= numbers + 1;
  };
  const auto first = std::ranges::find_if(lines, is_entry);
  const TextLine* const header = header_among(
      {lines.begin(), first}, first == lines.end() ? 1 : fields_of(first->text).size());
  const std::optional<int> rank_column =
      header != nullptr && first != lines.end() ? rank_column_in(*header, *first) : std::nullopt;

  for (const TextLine& line :
       std::span(lines).subspan(header != nullptr ? header + 1 - lines.data() : 0)) {
    if (fields_of(line.text).empty()) continue;
    entries_.push_back(entry_of(line, rank_column));
    const auto form_of = [](const Entry& entry) {
      return std::pair(entry.host.empty(), entry.rank < 0);
    };
    if (form_of(entries_.back()) != form_of(entries_.front())) {
      reject_line(line.number, "'" + excerpt(line.text) + "' has other columns than line " +
                                   std::to_string(entries_.front().line) +
                                   "; give all lines the same");
    }
  }
  for (int index = 0; index < size() && !names_hosts(); ++index) {
    if (entries_[index].rank < 0) entries_[index].rank = index;
  }
}

// Among the fields that are numbers. None if the file has no ranks.
std::optional<int> PlacementFile::rank_column_in(const TextLine& header,
                                                 const TextLine& entry) const {
  const std::string text = lower_case(header.text);
  const std::vector<Text> names = fields_of(text);
  const std::vector<Text> fields = fields_of(entry.text);
  const auto rank =
      std::ranges::find_if(names, [](Text name) { return name.find("rank") != Text::npos; });
  const auto sides = std::ssize(machine_.sides);
  if (numbers_in(entry) != sides + (rank != names.end() ? 1 : 0)) {
    reject_line(entry.number,
                "cannot read '" + excerpt(entry.text) + "' under its header; " + machine_.text() +
                    " needs " + std::to_string(sides) +
                    " coordinates, and the only other number may be in a column called rank");
  }
  if (rank == names.end()) return {};
  if (rank + 1 == names.end()) return static_cast<int>(sides);
  if (names.size() != fields.size()) return 0;
  return static_cast<int>(std::min(
      sides, std::count_if(fields.begin(), fields.begin() + (rank - names.begin()), is_number)));
}

PlacementFile::Entry PlacementFile::entry_of(const TextLine& line,
                                             std::optional<int> rank_column) const {
  const std::size_t sides = machine_.sides.size();
  const auto reject_form = [&] {
    reject_line(line.number, "cannot read '" + excerpt(line.text) +
                                 "'; write a rank or a host, and then " + std::to_string(sides) +
                                 " whole numbers from 0 for " + machine_.text());
  };
  Entry entry{line.number, "", -1, {}};
  for (const Text field : fields_of(line.text)) {
    if (const std::optional<int> number = number_in(field); number >= 0) {
      entry.coordinates.push_back(*number);
    } else if (is_name(field) && entry.host.empty()) {
      entry.host = lower_case(field);
    } else {
      reject_form();
    }
  }
  if (entry.coordinates.size() == sides + 1) {
    const auto rank = entry.coordinates.begin() + rank_column.value_or(0);
    entry.rank = *rank;
    entry.coordinates.erase(rank);
    entry.host.clear();
  }
  if (entry.coordinates.size() != sides) reject_form();
  return entry;
}

void PlacementFile::find_nodes() {
  for (std::size_t axis = 0; axis < machine_.sides.size(); ++axis) {
    const auto along = [&](const Entry& entry) { return entry.coordinates[axis]; };
    const int side = machine_.sides[axis];
    // A batch system may count from 1, or from the corner of a larger machine.
    const bool fits = along(*std::ranges::max_element(entries_, {}, along)) < side;
    const int origin = fits ? 0 : along(*std::ranges::min_element(entries_, {}, along));
    for (Entry& entry : entries_) {
      if (along(entry) - origin >= side) {
        reject_line(entry.line, "coordinate " + std::to_string(axis + 1) + " is " +
                                    std::to_string(along(entry)) + ", outside " + machine_.text() +
                                    "; use " + std::to_string(origin) + " to " +
                                    std::to_string(origin + side - 1) +
                                    ", or correct the topology");
      }
      entry.node = entry.node * side + along(entry) - origin;
    }
  }
}

// A batch system may list a host once for each of its ranks.
void PlacementFile::drop_repeats() {
  std::map<std::pair<std::string, int>, std::pair<int, int>> seen;  // Its first line, and its node.
  std::vector<Entry> kept;
  for (Entry& entry : entries_) {
    const auto [first, is_new] = seen.try_emplace({entry.host, entry.rank}, entry.line, entry.node);
    const auto [line, node] = first->second;
    if (node != entry.node) {
      reject_line(entry.line, "line " + std::to_string(line) + " puts " +
                                  (entry.host.empty() ? "rank " + std::to_string(entry.rank)
                                                      : "host " + excerpt(entry.host)) +
                                  " elsewhere; remove one of them");
    }
    if (is_new) kept.push_back(std::move(entry));
  }
  entries_ = std::move(kept);
}

Topology PlacementFile::of_ranks(int ranks) const {
  std::vector<int> node_of_rank(ranks, -1);
  for (const Entry& entry : entries_) {
    if (entry.rank < ranks) node_of_rank[entry.rank] = entry.node;
  }
  if (const auto missing = std::ranges::find(node_of_rank, -1); missing != node_of_rank.end()) {
    reject_file("it does not place rank " + std::to_string(missing - node_of_rank.begin()) +
                "; write a line for each of the ranks 0 to " + std::to_string(ranks - 1) +
                ", with " + std::to_string(machine_.sides.size()) + " coordinates");
  }
  return Topology::placed(machine_.network, machine_.sides, node_of_rank);
}

Topology PlacementFile::of_hosts(const std::vector<std::string>& host_of_rank) const {
  std::map<Text, int> nodes;
  for (const Entry& entry : entries_) nodes.emplace(entry.host, entry.node);
  for (const Entry& entry : entries_) nodes.emplace(without_domain(entry.host), entry.node);
  std::vector<int> node_of_rank;
  for (const std::string& name : host_of_rank) {
    const std::string host = lower_case(name);
    auto found = nodes.find(host);
    if (found == nodes.end()) found = nodes.find(without_domain(host));
    if (found == nodes.end()) {
      reject_file("it does not place host " + excerpt(name) + ", where rank " +
                  std::to_string(node_of_rank.size()) + " runs; add a line for it");
    }
    node_of_rank.push_back(found->second);
  }
  return Topology::placed(machine_.network, machine_.sides, node_of_rank);
}

std::vector<std::string> PlacementFile::hosts() const {
  std::vector<std::string> names(entries_.size());
  std::ranges::transform(entries_, names.begin(), &Entry::host);
  return names;
}

void PlacementFile::reject_line(int line, const std::string& cause) const {
  reject(source_ + ", line " + std::to_string(line) + ": " + cause);
}

void PlacementFile::reject_file(const std::string& cause) const { reject(source_ + ": " + cause); }

}  // namespace icc::core
