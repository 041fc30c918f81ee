// Keeps a value beside each of the program's communicators, until its last delete callback is over.
//
// An attribute alone cannot do that. The program's delete callbacks may still use the communicator,
// before or after ours, and in another order on each rank. MPICH also frees its list of attributes
// as it goes, so that looking one up from a callback can crash.
#pragma once

#include <mpi.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace icc::mpi {

// It must last as long as MPI does. Making it and looking up throw HostFailure.
class CommCache {
 public:
  using Value = std::shared_ptr<void>;

  // on_delete is told of each value whose communicator the host has begun to delete.
  explicit CommCache(void (*on_delete)(void* value) = nullptr);

  Value& operator[](MPI_Comm comm);  // Null until the caller sets it.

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
  Value world_;
  Value self_;

  std::mutex mutex_;
  std::vector<EntryPtr> dying_;  // Oldest first.
  std::atomic<bool> has_dying_ = false;
};

}  // namespace icc::mpi
