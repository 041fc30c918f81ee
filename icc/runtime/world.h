// What the communicators of one interface share: the settings that it started with, its plans and
// its statistics. The drop-in and libicc start at different times, so each has a World, on one
// Engine.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "icc/groups/topology.h"
#include "icc/runtime/engine.h"
#include "icc/runtime/plan_cache.h"
#include "icc/runtime/profile/statistics.h"
#include "icc/runtime/settings/settings.h"

namespace icc::core {

class Communicator;

// Collective. Rank 0's settings, read by `parse`; a bad one is reported once and thrown everywhere.
Settings shared_settings(MPI_Comm everyone, Settings (*parse)(std::string_view) = parse_settings);

class World {
 public:
  // Collective over MPI_COMM_WORLD.
  World();

  // For the drop-in, which counts its own calls and never ends it. `everyone` comes from
  // mpi::private_world.
  explicit World(mpi::OwnedComm everyone);

  // Before MPI ends, and after every other communicator.
  ~World();

  World(const World&) = delete;
  World& operator=(const World&) = delete;

  Engine& engine() const { return *engine_; }
  int rank() const { return engine_->rank(); }
  int size() const;
  const Topology& topology() const { return declared_ ? *declared_ : engine_->nodes(); }
  int lanes_per_call() const { return lanes_per_call_; }  // The most that its topology can use.
  const Settings& settings() const { return settings_; }
  double time_limit() const { return settings_.timeout_seconds; }
  Communicator& communicator() { return *communicator_; }

  // From now on these two settings are read from the caller's variables.
  void watch(const long* threshold, const long* log) {
    threshold_ = threshold;
    log_ = log;
  }
  std::int64_t threshold() const { return *threshold_; }
  bool logs() const { return *log_ != 0; }

  PlanCache& plans() { return *plans_; }
  Statistics* statistics() { return statistics_.get(); }  // Null unless it counts calls.
  void print_statistics();                                // If they are wanted.
  void warn_once(const std::string& message);

 private:
  Settings settings_;
  std::shared_ptr<Engine> engine_;
  std::optional<Topology> declared_;
  int lanes_per_call_ = kFewestLanes;
  long own_threshold_;
  long own_log_;
  const long* threshold_ = &own_threshold_;
  const long* log_ = &own_log_;
  std::optional<PlanCache> plans_;
  std::shared_ptr<Statistics> statistics_;
  std::mutex warnings_mutex_;
  std::set<std::string> warnings_;
  std::unique_ptr<Communicator> communicator_;
};

}  // namespace icc::core
