#include "tools/plan/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/plan/bound.h"
#include "tools/plan/counts.h"
#include "tools/plan/listing.h"

namespace icc::plan {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

Json fields_of(const Call& call, const core::Candidate& candidate) {
  return {{"algorithm", candidate.algorithm->name},
          {"predicted_seconds", candidate.seconds},
          {"composition", describe(candidate.recipe, call.shape().collective)}};
}

Json json_of(const std::optional<Counts>& counts) {
  if (!counts) return {};
  Json json{{"dependent_steps", counts->dependent_steps}, {"bytes_copied", counts->bytes_copied}};
  for (std::size_t level = 0; level < kCrossings.size(); ++level) {
    std::string name(kCrossings[level]);
    std::ranges::replace(name, ' ', '_');
    const auto [messages, bytes] = counts->traffic[level];
    json[name] = {{"messages", messages}, {"bytes", bytes}};
  }
  return json;
}

Json cell_of(const Call& call, bool with_counts) {
  const core::Candidate winner = call.choose().winner;
  Json cell{{"bytes", call.bytes()}};
  cell.update(fields_of(call, winner));
  const std::optional<double> bound = bound_seconds(call);
  cell["bound_seconds"] = bound ? Json(*bound) : Json();
  cell["counts"] = json_of(with_counts ? count(call, winner) : std::nullopt);
  for (const core::Candidate& each : fastest_first(call, winner))
    cell["candidates"].push_back(fields_of(call, each));
  return cell;
}

}  // namespace

std::string json_of(std::span<const Call> calls) {
  const Call& first = calls.front();
  const DescribedMachine& machine = first.machine();
  const core::Shape shape = first.shape();
  Json file{{"format", "icc-plan"},
            {"version", kFormatVersion},
            {"topology", machine.setting.text()},
            {"node_topology", machine.node.text()},
            {"sides", machine.setting.sides},
            {"ranks", first.ranks()},
            {"node_of_rank", nullptr},
            {"collective", name_of(shape.collective)},
            {"root", has_root(shape.collective) ? Json(shape.root) : Json()},
            {"commutative", shape.commutative}};
  for (int rank = 0; machine.is_placed && rank < first.ranks(); ++rank)
    file["node_of_rank"].push_back(machine.topology.node_of(rank));
  for (const Call& call : calls) file["cells"].push_back(cell_of(call, calls.size() == 1));
  return file.dump(2) + "\n";
}

}  // namespace icc::plan
