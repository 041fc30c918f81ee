#include "icc/capi/comm_handle.h"

#include <mutex>
#include <unordered_set>
#include <utility>
#include <vector>

#include "icc/base/immortal.h"
#include "icc/capi/errors.h"
#include "icc/capi/library.h"

namespace icc::core {
namespace {

constinit Immortal<Comm> world_comm;
constinit Immortal<Comm> self_comm;

// The communicators that have been made and not freed.
struct Registry {
  std::mutex mutex;
  std::unordered_set<Comm*> comms;
};

Registry& registry() {
  static Immortal<Registry> instance;
  return instance.value;
}

void open(Comm& comm, Communicator& communicator, GroupRef local, GroupRef remote) {
  comm.inter_flag = remote != nullptr ? TRUE : FALSE;
  comm.source = local->mypos;
  comm.group = remote != nullptr ? remote.get() : local.get();
  comm.local_group = remote != nullptr ? local.get() : nullptr;
  comm.communicator = &communicator;
  comm.local = std::move(local);
  comm.remote = std::move(remote);
}

std::unique_ptr<Communicator> make_alone(World& world) {
  ContextId tags = world.engine().tags().reserve();
  const std::vector<int> context_ids = {tags.index()};
  return std::make_unique<Communicator>(world, list_members({world.rank()}, world.rank()),
                                        std::move(tags), context_ids);
}

}  // namespace

CommPtr make_comm(std::shared_ptr<Communicator> communicator, GroupRef local, GroupRef remote) {
  CommPtr comm(new Comm);
  open(*comm, *communicator, std::move(local), std::move(remote));
  comm->owned_communicator = std::move(communicator);
  const std::lock_guard lock(registry().mutex);
  registry().comms.insert(comm.get());
  return comm;
}

Comm* local_line(Comm& comm, bool column) {
  static Immortal<std::mutex> mutex;  // Threads may take this for a getter.
  const std::lock_guard lock(mutex.value);
  CommPtr& kept = comm.lines[column ? 1 : 0];
  if (kept != nullptr) return kept.get();

  Communicator& parent = *comm.communicator;
  std::shared_ptr<Communicator> line;
  if (parent.is_line()) {
    // A row is its own row, and meets each column in one rank.
    if ((column ? comm.local->ncollist : comm.local->nrowlist) > 1) return &comm;
    line = make_alone(parent.world());
  } else {
    line = {comm.owned_communicator, parent.line(column)};
    if (line == nullptr) return nullptr;
  }
  GroupRef group = make_group(parent.world(), line->members().ranks);
  kept = make_comm(std::move(line), std::move(group), nullptr);
  return kept.get();
}

void DestroyComm::operator()(Comm* comm) const {
  comm->attributes.discard(*comm);
  {
    const std::lock_guard lock(registry().mutex);
    registry().comms.erase(comm);
  }
  delete comm;
}

bool is_predefined(const Comm& comm) {
  return &comm == &world_comm.value || &comm == &self_comm.value;
}

void open_predefined_communicators(World& world) {
  GroupRef everyone = make_group(world, world.communicator().members().ranks);
  GroupRef alone = make_group(world, {world.rank()});
  Comm& self = self_comm.value;
  self.owned_communicator = make_alone(world);
  open(self, *self.owned_communicator, std::move(alone), nullptr);
  open(world_comm.value, world.communicator(), std::move(everyone), nullptr);
}

void close_communicators() {
  // Delete callbacks may still communicate, and free other communicators.
  const auto predefined = {&self_comm.value, &world_comm.value};
  for (Comm* comm : predefined) comm->attributes.discard(*comm);
  for (Comm* comm : predefined) {
    // The program may still hold these, and must get errors from them.
    for (CommPtr& line : comm->lines) static_cast<void>(line.release());
    *comm = Comm();
  }

  // Their pending calls may run the program's operators, so they end outside the lock.
  std::vector<std::shared_ptr<Communicator>> communicators;
  const std::lock_guard lock(registry().mutex);
  for (Comm* comm : registry().comms) {
    comm->communicator = nullptr;
    communicators.push_back(std::move(comm->owned_communicator));
  }
}

void refuse_comm(iCC_g_Comm handle) {
  running_world();
  if (handle == nullptr) {
    fail(Code::comm_null,
         "the communicator is iCC_g_COMM_NULL; pass one that this rank belongs to");
  }
  if (static_cast<Comm*>(handle)->communicator == nullptr) {
    fail(Code::comm_null, "the communicator ended with iCC_g_Finalize; make a new one");
  }
  fail(Code::intercommunicator,
       "the communicator is an inter-communicator; join its groups with iCC_g_Intercomm_merge");
}

Comm& inter_comm_of(iCC_g_Comm handle) {
  Comm& comm = comm_of(handle);
  if (comm.remote == nullptr) {
    fail(Code::intercommunicator,
         "the communicator has no remote group; pass one from iCC_g_Intercomm_create");
  }
  return comm;
}

}  // namespace icc::core

constinit iCC_g_Comm iCC_g_COMM_WORLD = &icc::core::world_comm.value;
constinit iCC_g_Comm iCC_g_COMM_SELF = &icc::core::self_comm.value;
