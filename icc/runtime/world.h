// What all communicators of a process share: the settings, the machine and the way to the host.
#pragma once

#include <mpi.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "icc/base/pool.h"
#include "icc/groups/topology.h"
#include "icc/runtime/operation.h"
#include "icc/runtime/quarantine.h"
#include "icc/runtime/settings/settings.h"
#include "icc/runtime/statistics.h"
#include "icc/runtime/tags.h"
#include "icc/transport/host.h"
#include "icc/transport/shm/node.h"

namespace icc::core {

class Communicator;

// Collective. Rank 0's settings, read by `parse`; a bad one is reported once and thrown everywhere.
Settings shared_settings(MPI_Comm everyone, Settings (*parse)(std::string_view) = parse_settings);

class World {
 public:
  // Collective over MPI_COMM_WORLD.
  World();

  // For one that is never destroyed. `channel` comes from mpi::private_world, and is its own.
  explicit World(MPI_Comm channel);

  // Before MPI ends, and after every other communicator.
  ~World();

  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return channel_.rank(); }
  int size() const { return channel_.size(); }
  const Topology& topology() const { return topology_; }
  const Settings& settings() const { return settings_; }
  int local_rank(int other) const;  // See Address.
  Communicator& communicator() { return *communicator_; }

  // From now on these two settings are read from the caller's variables.
  void watch(const long* threshold, const long* log) {
    threshold_ = threshold;
    log_ = log;
  }
  std::int64_t threshold() const { return *threshold_; }
  bool logs() const { return *log_ != 0; }

  ContextId reserve_context_id() { return tags_.reserve(); }
  const TagSpace& tags() const { return tags_; }
  Quarantine& quarantine() { return quarantine_; }
  static constexpr int kArrivalPhases = 15;  // The shortest range has one tag more.
  int arrival_tag(int phase) const { return tags_.first_tag(own_context_id_.index()) + phase; }
  int creation_tag() const { return arrival_tag(kArrivalPhases); }
  bool is_threaded() const { return is_threaded_; }
  bool is_in_forked_child() const { return getpid() != pid_; }  // Which has no shared memory.
  Node* node() const { return node_.get(); }                    // Null without shared memory.
  bool is_oversubscribed() const {
    return oversubscribed_;
  }  // Whether any rank is short of a core.
  MPI_Comm channel() const { return channel_.get(); }
  Pool<Execution>& executions() { return executions_; }
  Pool<Operation>& checks() { return checks_; }  // The verifications and epoch checks of backlogs.

  Statistics& statistics() { return statistics_; }
  void finish();  // Near the end of the program. Prints the statistics, if they are wanted.
  void warn_once(const std::string& message);

 private:
  Topology find_local_peers();

  OwnedComm channel_;  // Carries all of the library's traffic, and none of the user's.
  pid_t pid_ = getpid();
  bool is_threaded_ = host_is_threaded();
  Settings settings_;
  bool oversubscribed_ = false;
  std::unique_ptr<Node> node_;
  Topology nodes_;     // As found,
  Topology topology_;  // and as the algorithms are to see it.
  long own_threshold_;
  long own_log_;
  const long* threshold_ = &own_threshold_;
  const long* log_ = &own_log_;
  TagSpace tags_;
  ContextId own_context_id_;  // For messages of no communicator.
  Quarantine quarantine_;
  Pool<Execution> executions_;
  Pool<Operation> checks_;
  Statistics statistics_;
  std::mutex warnings_mutex_;
  std::set<std::string> warnings_;
  std::unique_ptr<Communicator> communicator_;
};

}  // namespace icc::core
