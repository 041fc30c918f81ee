#include "icc/backend/state.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include "icc/backend/body.h"
#include "icc/backend/errors.h"
#include "icc/backend/gpu.h"
#include "icc/backend/requests/completion.h"
#include "icc/backend/requests/host_progress.h"
#include "icc/backend/requests/request_table.h"
#include "icc/base/report.h"
#include "icc/mpi/host_check.h"
#include "icc/mpi/host_failure.h"
#include "icc/mpi/launcher.h"
#include "icc/mpi/private_comm.h"
#include "icc/mpi/types/datatype.h"
#include "icc/mpi/types/operator_hold.h"
#include "icc/runtime/profile/arrival.h"
#include "icc/runtime/profile/job_report.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {

std::atomic<bool> profiles = true;
std::atomic<Attachment*> world_at_hand = nullptr;
std::atomic<const mpi::CommCache*> cache_at_hand = nullptr;

namespace {

std::atomic<Attachment*> world_attachment = nullptr;
std::atomic<mpi::CommCache*> attachments = nullptr;

// Never torn down: other libraries' clean-up may make collective calls until MPI's very end.
World* world = nullptr;
Reason reason_for_no_world = Reason::not_started;
std::atomic<bool> started = false;  // The two above are settled.
std::atomic<bool> prints_statistics = false;
std::atomic<bool> has_arrival_checks = false;
std::atomic<bool> logs = false;
std::atomic<bool> saw_init = false;
std::atomic<Precedence> precedence = Precedence{};
std::atomic<bool> saw_sessions = false;
std::atomic<pid_t> unfinished_process = 0;

const std::shared_ptr<Statistics>& statistics() {
  static const auto& kInstance = *new auto(std::make_shared<Statistics>());
  return kInstance;
}

void adopt_switches(const Settings& switches, bool is_first_rank) {
  profiles = switches.stats;
  prints_statistics = switches.stats && is_first_rank;
  logs = switches.log;
  if (switches.stats) add_to_job_report(statistics(), switches.stats_file);
}

// For a program that never starts us.
void adopt_own_switches(bool is_first_rank) {
  unfinished_process = getpid();
  try {
    adopt_switches(parse_switches(collect_settings()), is_first_rank);
  } catch (const Failure&) {
    profiles = false;  // A start reports it, if it is rank 0's.
  }
}

void note_deletion(void* value) {
  auto& attachment = *static_cast<Attachment*>(value);
  const MPI_Comm comm = std::exchange(attachment.comm, MPI_COMM_NULL);
  if (comm != MPI_COMM_NULL && request_table().has_any())
    attachment.errors_ended_job = ends_the_job_on_error(comm);
}

// Local.
void hook_into_host() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!saw_init) mpi::stop_under_wrong_host("libicc_mpi");
    attachments = new mpi::CommCache(note_deletion);
    adopt_own_switches(mpi::rank_in(MPI_COMM_WORLD) == 0);
  });
}

// Just before MPI ends.
void finish_backend() {
  if (unfinished_process.exchange(0) == 0) return;
  end_host_progress();
  request_table().recycle();
  if (Node* const node = world != nullptr ? world->engine().node() : nullptr) node->leave();
  if (prints_statistics) {
    if (world != nullptr) {
      statistics()->print_taken_calls();
    } else {
      const Reason reason = attachments == nullptr ? Reason::sessions : reason_for_no_world;
      report(std::string("every collective was left to the host: ").append(text_of(reason)));
    }
    statistics()->print_host_calls();
  }
  if (profiles) finish_job_report(prints_statistics);
}

// After a late start no attribute does it, for that start may have come from one of those very
// deletions. And sessions have no MPI_COMM_SELF.
[[gnu::destructor]] void finish_at_exit() {
  if (kSimulated || unfinished_process != getpid()) return;
  if (!mpi::is_running()) finish_backend();
}

bool on_any_rank(bool condition, MPI_Comm comm) {
  int value = condition ? 1 : 0;
  check_host(PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, comm));
  return value != 0;
}

bool takes_gpu_buffers(const Settings& switches, MPI_Comm everyone) {
  if (switches.gpu_buffers) return *switches.gpu_buffers;
  return !kSimulated && on_any_rank(host_takes_gpu_buffers(), everyone);
}

// A job that is about to end need not wait until the failed call's buffers are free.
void attach_communicator(Attachment& attachment, Communicator& communicator, MPI_Comm comm) {
  const Settings& settings = communicator.world().settings();
  attachment.communicator = &communicator;
  attachment.comm = comm;
  attachment.only_copies = communicator.size() == 1 && !settings.log;
  communicator.on_failure([comm](Collective collective, const std::exception_ptr& failure) {
    if (ends_the_job_on_error(comm)) diagnose(comm, name_of(collective), failure).raise();
  });
}

// `communicator` is null for one with processes of another world.
std::shared_ptr<Attachment> attachment_for(std::unique_ptr<Communicator> communicator,
                                           MPI_Comm comm) {
  auto attachment = std::make_shared<Attachment>();
  attachment->reason = Reason::other_world;
  if (communicator != nullptr) attach_communicator(*attachment, *communicator, comm);
  attachment->owned_communicator = std::move(communicator);
  return attachment;
}

// After a late start, threads may differ on whether a call came before it.
void start_profile(const Settings& switches) {
  if (world != nullptr) statistics()->watch(&world->plans());
  has_arrival_checks = checks_arrival(world != nullptr ? world->settings() : switches) &&
                       (saw_init || !mpi::is_threaded());
}

// `everyone` has the world's ranks, in any order.
void start_on(MPI_Comm everyone) {
  try {
    mpi::OwnedComm channel(mpi::private_world(everyone, saw_init));
    const Settings switches = shared_settings(channel.get(), parse_switches);
    adopt_switches(switches, channel.rank() == 0);
    // After a late start the ranks have no sure place to meet at the end.
    if (switches.stats && saw_init) extend_job_report_to(channel.get());
    if (switches.disable) {
      reason_for_no_world = Reason::disabled;
    } else if (takes_gpu_buffers(switches, channel.get())) {
      reason_for_no_world = Reason::gpu;
    } else {
      world = new World(std::move(channel));
      if (switches.compare && world->rank() == 0 && world->engine().is_oversubscribed()) {
        report(
            "there are more ranks than cores, so the comparison mostly shows how each side waits; "
            "give each rank a core");
      }
      open_datatypes(world->engine().channel());
      auto* const attachment = new Attachment;
      attach_communicator(*attachment, world->communicator(), MPI_COMM_WORLD);
      if (saw_init) agree_on_progress(world->engine(), precedence);
      world_attachment = attachment;
    }
    if (switches.stats) {
      start_profile(switches);
    } else {
      world_at_hand = world_attachment.load();
      cache_at_hand = attachments.load();
    }
    started = true;
  } catch (const Failure& failure) {
    if (failure.code() != Code::setting && failure.code() != Code::block_size) throw;
    // All ranks are here, and the setting has been reported.
    profiles = prints_statistics = false;
    PMPI_Finalize();
    std::exit(EXIT_FAILURE);
  }
}

bool spans_the_world(MPI_Comm comm) {
  int likeness = MPI_UNEQUAL;
  check_host(PMPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
  return likeness != MPI_UNEQUAL;
}

// Whether all members of `comm` have started, now that they call a collective on it.
bool all_have_started(MPI_Comm comm) {
  if (saw_init) return started;
  // Threads could start on different communicators, or one rank's could be ahead of another's.
  if (mpi::is_threaded() && comm != MPI_COMM_WORLD) return !on_any_rank(!started, comm);
  if (!started && spans_the_world(comm)) start_on(comm);
  return started;
}

// Null if iCC will never keep anything on a communicator.
mpi::CommCache* cache_in_use() {
  if (started) return world != nullptr || profiles ? attachments.load() : nullptr;
  if (mpi::is_running()) hook_into_host();
  return attachments;
}

Target before_or_after_mpi() {
  if (mpi::has_started()) return {nullptr, Reason::not_started};
  if (!saw_sessions.exchange(true)) adopt_own_switches(mpi::launched_as_first());
  return {nullptr, Reason::sessions};
}

Counting counting() {
  if (started) return profiles ? Counting::on : Counting::off_for_good;
  try {
    if (cache_in_use() == nullptr) before_or_after_mpi();  // Either reads the switches.
  } catch (...) {
    return Counting::off;
  }
  return profiles ? Counting::on : Counting::off;
}

void count(const CountedCall& call) {
  statistics()->add({call.name, {}, text_of(call.reason), call.bytes, call.seconds});
}

void count_wait(const char* name, double seconds) { statistics()->add_host_time(name, seconds); }

bool is_part_of_world(int (*group_of)(MPI_Comm, MPI_Group*), MPI_Comm comm) {
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Group others = MPI_GROUP_NULL;
  int size = 0;
  mpi::check(group_of(comm, &members));
  mpi::check(PMPI_Comm_group(MPI_COMM_WORLD, &everyone));
  mpi::check(PMPI_Group_difference(members, everyone, &others));
  mpi::check(PMPI_Group_size(others, &size));
  for (MPI_Group group : {members, everyone, others}) {
    if (group != MPI_GROUP_EMPTY) PMPI_Group_free(&group);
  }
  return size == 0;
}

// Just after MPI_Init.
int start_backend(Precedence found) {
  Diagnosis diagnosis;
  try {
    saw_init = true;
    precedence = found;
    hook_into_host();
    if (!kSimulated) {
      mpi::at_finalize([]() -> int {
        finish_backend();
        return MPI_SUCCESS;
      });
    }
    start_on(MPI_COMM_WORLD);
    return MPI_SUCCESS;
  } catch (...) {
    diagnosis = diagnose(MPI_COMM_WORLD, "MPI_Init", std::current_exception());
  }
  return diagnosis.raise();
}

// Before the program sets an attribute. Returns an error that the host has raised, if any.
int precede_attribute(MPI_Comm comm) {
  try {
    if (mpi::CommCache* const cache = cache_in_use()) cache->precede_attribute(comm);
    return MPI_SUCCESS;
  } catch (const mpi::HostFailure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return MPI_SUCCESS;  // It is set when it is needed.
  }
}

// Just after the host has made a communicator. Its members are all here, so this is the cheapest
// time to connect them, over its parent. Without a connected parent that is left to its first call.
int connect_child(MPI_Comm comm, MPI_Comm made, bool is_duplicate) {
  Diagnosis diagnosis;
  try {
    auto* parent = world_attachment.load();
    if (parent != nullptr && comm != MPI_COMM_WORLD)
      parent = static_cast<Attachment*>((*attachments.load())[comm].get());
    if (parent == nullptr || parent->communicator == nullptr ||
        !parent->communicator->is_connected())
      return MPI_SUCCESS;
    if (auto child = parent->communicator->connect_child(comm, made, is_duplicate))
      (*attachments.load())[made] = attachment_for(std::move(child), made);
    return MPI_SUCCESS;
  } catch (...) {
    diagnosis = diagnose(comm, "making a communicator", std::current_exception());
  }
  return diagnosis.raise();
}

// Keeps the communicator working for the delete callbacks that the host runs.
int free_communicator(MPI_Comm* comm, int (*host_free)(MPI_Comm*)) {
  mpi::CommCache* const cache = cache_in_use();
  return cache != nullptr ? cache->free(comm, host_free) : host_free(comm);
}

}  // namespace

Body own_body() {
  return {start_backend,
          finish_backend,
          precede_attribute,
          connect_child,
          free_communicator,
          free_operator,
          counting,
          count,
          count_wait,
          int_form::kCollectives,
          large_form::kCollectives,
          int_form::kOffers,
          large_form::kOffers,
          kRequestCalls};
}

bool backend_logs() { return logs; }
Statistics& backend_statistics() { return *statistics(); }
bool backend_checks_arrival() { return has_arrival_checks; }

Target target_of(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD && world_attachment != nullptr) return {world_attachment};
  if (comm == MPI_COMM_NULL) return {nullptr, Reason::null_communicator};
  if (!started) {
    if (!mpi::is_running()) return before_or_after_mpi();
    hook_into_host();
  } else if (world == nullptr) {
    return {nullptr, reason_for_no_world};
  }
  mpi::CommCache::Value& value = (*attachments.load())[comm];
  if (value == nullptr) {
    if (mpi::is_inter(comm)) return {nullptr, Reason::inter_communicator};
    if (!all_have_started(comm)) return {nullptr, Reason::not_started};
    if (world == nullptr || comm == MPI_COMM_WORLD) return {world_attachment, reason_for_no_world};
    value = attachment_for(Communicator::for_members_of(*world, comm), comm);
  }
  auto& attachment = *static_cast<Attachment*>(value.get());
  if (attachment.communicator == nullptr) return {nullptr, attachment.reason};
  return {&attachment, {}, world->engine().is_threaded() ? value : nullptr};
}

// After a late start, one rank may begin a call before it and another after.
Target target_of_request(MPI_Comm comm) {
  if (!saw_init || !started)
    return {nullptr, mpi::has_started() ? Reason::unseen_init : Reason::sessions};
  Attachment* const at_hand = attachment_at_hand(comm);
  return at_hand != nullptr && at_hand->communicator != nullptr ? Target{at_hand} : target_of(comm);
}

bool is_within_world(MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return true;
  mpi::CommCache::Value& value = (*attachments.load())[comm];
  const bool is_new = value == nullptr;
  if (is_new) value = std::make_shared<Attachment>();
  auto& attachment = *static_cast<Attachment*>(value.get());
  if (is_new) attachment.reason = Reason::inter_communicator;  // Or no call reads it.
  if (!attachment.is_within_world) {
    attachment.is_within_world =
        is_part_of_world(PMPI_Comm_group, comm) &&
        (!mpi::is_inter(comm) || is_part_of_world(PMPI_Comm_remote_group, comm));
  }
  return *attachment.is_within_world;
}

bool connect_communicator(Attachment& attachment, MPI_Comm comm) {
  try {
    attachment.communicator->connect(comm);
    return true;
  } catch (const Failure& failure) {
    if (failure.code() != Code::limit) throw;
    attachment.communicator = nullptr;
    attachment.reason = Reason::out_of_tags;
    attachment.owned_communicator.reset();
    return false;
  }
}

}  // namespace icc::core
