// What all the tests of global memory regions share.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "gmr.h"
#include "tests/support/host.h"

namespace icc::test {

inline void ok(int code) { EXPECT_EQ(code, MPI_SUCCESS); }

inline void barrier() { host_sum(0); }

inline MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

// One block of elements, some bytes from the buffer's address.
inline MPI_Datatype displaced(MPI_Aint bytes, int count, MPI_Datatype element) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed(1, &count, &bytes, element, &type);
  return committed(type);
}

inline bool shares_memory(const gmr_t* region) {
  int* flavor = nullptr;
  int found = 0;
  MPI_Win_get_attr(region->window, MPI_WIN_CREATE_FLAVOR, &flavor, &found);
  return *flavor == MPI_WIN_FLAVOR_SHARED;
}

// MPICH 4.0 gives unsigned numbers signs in MPI_MIN and MPI_MAX, so a region that needs its
// one-sided calls refuses those.
inline bool orders_unsigned(const gmr_t* region) {
  const unsigned largest = ~0U;
  unsigned maximum = 0;
  MPI_Reduce_local(&largest, &maximum, 1, MPI_UNSIGNED, MPI_MAX);
  return shares_memory(region) || maximum == largest;
}

// Likewise Open MPI 4's sums of short integers, which saturate.
inline bool wraps_short_sums(const gmr_t* region) {
  const std::vector<signed char> hundreds(256, 100);
  std::vector<signed char> sums = hundreds;
  MPI_Reduce_local(hundreds.data(), sums.data(), 256, MPI_SIGNED_CHAR, MPI_SUM);
  return shares_memory(region) || sums[0] == -56;
}

// A part of the world, as ARMCI describes one but without the optional tables.
struct Group : ARMCI_Group {
  explicit Group(int color = 0, int key = 0) : ARMCI_Group{} {
    MPI_Comm_split(MPI_COMM_WORLD, color, key, &comm);
    noncoll_pgroup_comm = MPI_COMM_NULL;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }
  Group(const Group&) = delete;
  ~Group() { MPI_Comm_free(&comm); }
};

// A region and its base pointers. The caller's slice starts as zeros.
struct Memory {
  Memory(gmr_size_t bytes, ARMCI_Group& group) : bases(group.size, &group) {
    region = gmr_create(bytes, bases.data(), &group);
    if (region == nullptr) return;
    if (bytes > 0) std::memset(bases[group.rank], 0, bytes);
    ok(gmr_sync(region));
    MPI_Barrier(group.comm);
  }

  template <typename T = char>
  T* at(int group_rank) const {
    return static_cast<T*>(bases[group_rank]);
  }

  // Collective over the world. Afterwards each rank's loads see all the transfers so far.
  void settle() const {
    ok(gmr_flushall(region, 0));
    ok(gmr_sync(region));
    barrier();
    ok(gmr_sync(region));
  }

  std::vector<void*> bases;
  gmr_t* region = nullptr;
};

class GmrTest : public testing::Test {
 protected:
  void TearDown() override { gmr_destroy_all(); }

  const int rank = world_rank();
  const int size = world_size();
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  const int last = size - 1;
  ARMCI_Group world{MPI_COMM_WORLD, MPI_COMM_NULL, nullptr, nullptr, rank, size};
  ARMCI_Group self{MPI_COMM_SELF, MPI_COMM_NULL, nullptr, nullptr, 0, 1};
};

}  // namespace icc::test
