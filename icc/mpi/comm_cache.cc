#include "icc/mpi/comm_cache.h"

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "icc/mpi/host.h"
#include "icc/mpi/host_failure.h"

namespace icc::mpi {
namespace {

// Outside free(), nothing says when the last callback has returned and the handle may come to mean
// another communicator. A mark in the name tells the two apart, and the latest few entries are
// kept.
constexpr std::string_view kMark = " (freed)";
constexpr std::ptrdiff_t kMostKept = 16;

std::string name_of(MPI_Comm comm) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Comm_get_name(comm, name.data(), &length);
  return name.data();
}

void mark(MPI_Comm comm) {
  const std::string name = name_of(comm);
  if (name.ends_with(kMark)) return;
  PMPI_Comm_set_name(comm,
                     name.substr(0, MPI_MAX_OBJECT_NAME - 1 - kMark.size()).append(kMark).c_str());
}

}  // namespace

CommCache::CommCache(void (*on_delete)(void*))
    : on_delete_(on_delete), is_threaded_(is_threaded()) {
  check(PMPI_Comm_create_keyval(copy_attribute, delete_attribute, &key_, this));
}

CommCache::Value& CommCache::operator[](MPI_Comm comm) {
  if (comm == MPI_COMM_WORLD) return world_;
  if (Entry* const dying = comm != MPI_COMM_SELF ? find_dying(comm) : nullptr) return dying->value;
  Value& value = comm == MPI_COMM_SELF ? self_ : attribute_of(comm)->value;
  if (!is_threaded_) recent_[slot_of(comm)] = {comm, &value};
  return value;
}

void CommCache::precede_attribute(MPI_Comm comm) {
  if (comm != MPI_COMM_NULL && find_dying(comm) == nullptr) attribute_of(comm);
}

CommCache::EntryPtr& CommCache::attribute_of(MPI_Comm comm) {
  EntryPtr* attribute = nullptr;
  int found = 0;
  check(PMPI_Comm_get_attr(comm, key_, &attribute, &found));
  if (found != 0) return *attribute;
  auto made = std::make_unique<EntryPtr>(std::make_shared<Entry>());
  check(PMPI_Comm_set_attr(comm, key_, made.get()));
  return *made.release();
}

CommCache::Entry* CommCache::find_dying(MPI_Comm comm) {
  if (!has_dying_.load(std::memory_order_acquire)) return nullptr;
  EntryPtr entry;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(dying_.rbegin(), dying_.rend(),
                                    [&](const EntryPtr& each) { return each->comm == comm; });
    if (found == dying_.rend()) return nullptr;
    entry = *found;
    if (!entry->is_deleted || entry->freed_by == std::this_thread::get_id()) return entry.get();
  }
  if (name_of(comm).ends_with(kMark)) return entry.get();
  unlist(*entry);
  return nullptr;
}

int CommCache::free(MPI_Comm* comm, int (*host_free)(MPI_Comm*)) {
  if (comm == nullptr || *comm == MPI_COMM_NULL || *comm == MPI_COMM_WORLD ||
      *comm == MPI_COMM_SELF) {
    return host_free(comm);
  }
  EntryPtr entry;
  try {
    if (find_dying(*comm) == nullptr) {
      entry = attribute_of(*comm);
      entry->comm = *comm;
      entry->freed_by = std::this_thread::get_id();
      list(entry);
    }
  } catch (const HostFailure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  }
  if (entry == nullptr) return host_free(comm);
  const int result = host_free(comm);
  bool is_deleted = false;
  {
    const std::scoped_lock lock(mutex_);
    entry->freed_by = {};
    is_deleted = entry->is_deleted;
  }
  // MPICH puts the callbacks off while a request on the communicator is pending.
  if (result == MPI_SUCCESS && !is_deleted) return result;
  unlist(*entry);
  // A callback that fails leaves the communicator alive, and perhaps without our attribute.
  if (result != MPI_SUCCESS && is_deleted) restore(entry);
  return result;
}

void CommCache::restore(const EntryPtr& entry) noexcept {
  entry->is_deleted = false;
  PMPI_Comm_set_attr(entry->comm, key_, new EntryPtr(entry));
}

// The duplicate gets an empty one.
int CommCache::copy_attribute(MPI_Comm /*comm*/, int /*key*/, void* /*cache*/, void* /*attribute*/,
                              void* copy, int* is_copied) {
  try {
    *static_cast<void**>(copy) = new EntryPtr(std::make_shared<Entry>());
    *is_copied = 1;
    return MPI_SUCCESS;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  }
}

int CommCache::delete_attribute(MPI_Comm comm, int /*key*/, void* attribute, void* cache) {
  auto& self = *static_cast<CommCache*>(cache);
  const EntryPtr entry = *std::unique_ptr<EntryPtr>(static_cast<EntryPtr*>(attribute));
  if (!self.is_threaded_) self.recent_[slot_of(comm)] = {};
  if (self.on_delete_ != nullptr && entry->value != nullptr) self.on_delete_(entry->value.get());
  {
    const std::scoped_lock lock(self.mutex_);
    entry->comm = comm;
    entry->is_deleted = true;
    if (entry->freed_by != std::thread::id()) return MPI_SUCCESS;
  }
  if (comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF) return MPI_SUCCESS;
  try {
    mark(comm);
    self.unlist(*entry);
    self.list(entry);
    return MPI_SUCCESS;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  }
}

void CommCache::list(const EntryPtr& entry) {
  const auto is_over = [](const EntryPtr& each) {
    return each->is_deleted && each->freed_by == std::thread::id();
  };
  EntryPtr oldest;  // Its value is destroyed outside the lock.
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count_if(dying_, is_over) >= kMostKept) {
    const auto found = std::ranges::find_if(dying_, is_over);
    oldest = std::move(*found);
    dying_.erase(found);
  }
  dying_.push_back(entry);
  has_dying_.store(true, std::memory_order_release);
}

// The caller holds the entry.
void CommCache::unlist(const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(dying_, [&](const EntryPtr& each) { return each.get() == &entry; });
  has_dying_.store(!dying_.empty(), std::memory_order_release);
}

}  // namespace icc::mpi
