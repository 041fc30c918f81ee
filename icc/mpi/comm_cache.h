// Keeps a value beside each of the program's communicators, until its last delete callback is over.
//
// An attribute alone cannot do that. The program's delete callbacks may still use the communicator,
// before or after ours, and in another order on each rank. MPICH also frees its list of attributes
// as it goes, so that looking one up from a callback can crash.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "icc/base/hash.h"
#include "icc/base/optional_mutex.h"

namespace icc::mpi {

// It must last as long as MPI does. Making it and looking up throw HostFailure.
class CommCache {
 public:
  using Value = std::shared_ptr<void>;

  // on_delete is told of each value whose communicator the host has begun to delete.
  explicit CommCache(void (*on_delete)(void* value) = nullptr);

  Value& operator[](MPI_Comm comm);  // Null until the caller sets it.

  // The value without asking the host, if that was looked up lately. Otherwise null, as it always
  // is with threads.
  void* recent(MPI_Comm comm) const {
    const Recent& slot = recent_[slot_of(comm)];
    return slot.comm == comm && slot.value != nullptr ? slot.value->get() : nullptr;
  }

  // Before the program sets an attribute. Ours is then there already, on this communicator and its
  // duplicates, when a callback is the first to look it up. Setting it at that point would upset
  // the host, which is in the middle of the list.
  void precede_attribute(MPI_Comm comm);

  // Calls host_free(comm). A free that does not come this way is noticed too, but only when the
  // host deletes our attribute.
  int free(MPI_Comm* comm, int (*host_free)(MPI_Comm*));

 private:
  struct Entry {
    MPI_Comm comm = MPI_COMM_NULL;  // Known once it is dying.
    Value value;
    std::thread::id freed_by;  // Whichever thread is inside free().
    bool is_deleted = false;   // Our attribute is gone.
  };
  using EntryPtr = std::shared_ptr<Entry>;

  struct Recent {
    MPI_Comm comm = MPI_COMM_NULL;
    const Value* value = nullptr;
  };

  static constexpr int kRecentBits = 8;
  static std::size_t slot_of(MPI_Comm comm) {
    return core::index_for(std::hash<MPI_Comm>{}(comm), kRecentBits);
  }

  static int copy_attribute(MPI_Comm comm, int key, void* cache, void* attribute, void* copy,
                            int* is_copied);
  static int delete_attribute(MPI_Comm comm, int key, void* attribute, void* cache);
  EntryPtr& attribute_of(MPI_Comm comm);
  Entry* find_dying(MPI_Comm comm);
  void restore(const EntryPtr& entry) noexcept;
  void list(const EntryPtr& entry);
  void unlist(const Entry& entry);

  void (*on_delete_)(void*);
  int key_ = MPI_KEYVAL_INVALID;
  bool is_threaded_;
  std::array<Recent, 1 << kRecentBits> recent_{};
  Value world_;
  Value self_;

  core::OptionalMutex mutex_{is_threaded_};
  std::vector<EntryPtr> dying_;  // Oldest first.
  std::atomic<bool> has_dying_ = false;
};

}  // namespace icc::mpi
