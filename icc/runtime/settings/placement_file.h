// The file that ICC_PLACEMENT names, which gives each rank's or each host's coordinates.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "icc/groups/topology.h"
#include "icc/runtime/settings/text_file.h"
#include "icc/runtime/settings/topology_setting.h"

namespace icc::core {

inline constexpr FileKind kPlacementFile{"ICC_PLACEMENT", 32 << 20,
                                         "a file with a line for each rank or host"};

// Every Failure that it throws names the file, and the line if one is at fault.
class PlacementFile {
 public:
  // `source` is the setting or flag that named the file, with its value.
  PlacementFile(std::string source, std::string_view text, TopologySetting machine);

  bool names_hosts() const { return !entries_.front().host.empty(); }
  int size() const { return static_cast<int>(entries_.size()); }  // Its ranks, or its hosts.

  Topology of_ranks(int ranks) const;
  Topology of_hosts(const std::vector<std::string>& host_of_rank) const;
  std::vector<std::string> hosts() const;  // In the file's order.

 private:
  struct Entry {
    int line;
    std::string host;  // In lower case. Empty if the line is a rank's.
    int rank;
    std::vector<int> coordinates;
    int node = 0;
  };

  void read(const std::vector<TextLine>& lines);
  std::optional<int> rank_column_in(const TextLine& header, const TextLine& entry) const;
  Entry entry_of(const TextLine& line, std::optional<int> rank_column) const;
  void find_nodes();
  void drop_repeats();
  [[noreturn]] void reject_line(int line, const std::string& cause) const;
  [[noreturn]] void reject_file(const std::string& cause) const;

  std::string source_;
  TopologySetting machine_;
  std::vector<Entry> entries_;
};

}  // namespace icc::core
