// What a process has once, whichever interfaces it uses: the channel, the shared memory, the tags
// and the working memory.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "icc/base/pool.h"
#include "icc/groups/topology.h"
#include "icc/mpi/host.h"
#include "icc/runtime/operation.h"
#include "icc/runtime/quarantine.h"
#include "icc/runtime/settings/settings.h"
#include "icc/runtime/tags.h"
#include "icc/transport/shm/node.h"

namespace icc::core {

class Engine {
 public:
  // An engine, and on it the context ids for one communicator of all ranks.
  struct Lease {
    std::shared_ptr<Engine> engine;
    ContextId own;
    std::vector<int> context_ids;  // By rank.
  };

  // Collective over `everyone`, from mpi::private_world. It gives the running engine if every rank
  // has one whose transports these settings would set up alike, and otherwise starts one.
  static Lease acquire(mpi::OwnedComm everyone, const Settings& settings);
  static void free_last_channel_at_finalize();  // For those whose engine may end before MPI does.

  Engine(mpi::OwnedComm channel, Settings settings);
  ~Engine();  // Before MPI ends, and after every communicator.
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  int rank() const { return channel_.rank(); }
  MPI_Comm channel() const { return channel_.get(); }

  // Carries the program's point-to-point messages. Opening it is collective, unless it is open.
  void open_message_channel();
  MPI_Comm message_channel() const { return message_channel_; }

  bool is_threaded() const { return is_threaded_; }
  static bool is_in_forked_child();  // Which has no shared memory.

  const Topology& nodes() const { return nodes_; }
  int local_rank(int world_rank) const;                       // See Address.
  Node* node() const { return node_.get(); }                  // Null without shared memory.
  bool is_oversubscribed() const { return oversubscribed_; }  // Any rank is short of a core.

  TagSpace& tags() { return tags_; }
  Quarantine& quarantine() { return quarantine_; }
  static constexpr int kArrivalPhases = 15;  // The shortest range has one tag more.
  int arrival_tag(int phase) const { return tags_.first_tag(own_context_id_.index()) + phase; }
  int creation_tag() const { return arrival_tag(kArrivalPhases); }

  Pool<Execution>& executions() { return executions_; }
  Pool<Operation>& checks() { return checks_; }  // Verifications and epoch checks.

 private:
  bool suits(const Settings& settings) const;
  Topology find_local_peers();

  mpi::OwnedComm channel_;  // Carries all of the library's traffic, and none of the user's.
  MPI_Comm message_channel_ = MPI_COMM_NULL;
  Settings settings_;
  bool is_threaded_ = mpi::is_threaded();
  bool oversubscribed_ = false;
  std::unique_ptr<Node> node_;
  Topology nodes_;
  TagSpace tags_;
  ContextId own_context_id_;  // For messages of no communicator.
  Quarantine quarantine_{is_threaded_};
  Pool<Execution> executions_{is_threaded_};
  Pool<Operation> checks_{is_threaded_};
};

}  // namespace icc::core
