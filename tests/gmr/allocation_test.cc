// Making, finding and freeing regions, and the structures that ARMCI reads.
#include <cstddef>
#include <utility>

#include "gmr_region.h"
#include "tests/gmr/fixture.h"

namespace {
int live_windows = 0;
}

int MPI_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void* base,
                     MPI_Win* window) {
  ++live_windows;
  return PMPI_Win_allocate(bytes, unit, info, comm, base, window);
}

int MPI_Win_allocate_shared(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void* base,
                            MPI_Win* window) {
  ++live_windows;
  return PMPI_Win_allocate_shared(bytes, unit, info, comm, base, window);
}

int MPI_Win_free(MPI_Win* window) {
  --live_windows;
  return PMPI_Win_free(window);
}

namespace icc::test {
namespace {

#if defined(MPICH_VERSION) && defined(__x86_64__)
static_assert(sizeof(ARMCI_Group) == 32 && sizeof(gmr_slice_t) == 16 && sizeof(gmr_t) == 72);
static_assert(offsetof(ARMCI_Group, grp_to_abs) == 8 && offsetof(ARMCI_Group, rank) == 24);
static_assert(offsetof(gmr_t, window) == 0 && offsetof(gmr_t, group) == 8);
static_assert(offsetof(gmr_t, prev) == 40 && offsetof(gmr_t, next) == 48);
static_assert(offsetof(gmr_t, slices) == 56 && offsetof(gmr_t, nslices) == 64);
#endif

class Allocation : public GmrTest {
 protected:
  void TearDown() override {
    GmrTest::TearDown();
    EXPECT_EQ(live_windows, 0);
  }

  static void expect_list(const std::vector<gmr_t*>& expected) {
    std::vector<gmr_t*> listed;
    for (gmr_t* region = gmr_list; region != nullptr; region = region->next) {
      EXPECT_EQ(region->prev, listed.empty() ? nullptr : listed.back());
      listed.push_back(region);
    }
    EXPECT_EQ(listed, expected);
  }

  static gmr_size_t bytes_of(int world_rank) { return 9 + 1000 * world_rank; }

  // The world ranks of this rank's parity, highest first.
  std::vector<int> reversed_half() const {
    std::vector<int> members;
    for (int proc = last; proc >= 0; --proc) {
      if (proc % 2 == rank % 2) members.push_back(proc);
    }
    return members;
  }

  // Collective over the world. `members` are world ranks in the group's order, each of which asked
  // for bytes_of itself.
  void expect_working(gmr_t* region, const std::vector<void*>& bases,
                      const std::vector<int>& members) {
    ASSERT_NE(region, nullptr);
    ASSERT_EQ(region->nslices, size);
    std::vector<gmr_slice_t> expected(size);
    char source = static_cast<char>('a' + rank);
    for (size_t i = 0; i < members.size(); ++i) {
      expected[members[i]] = {bases[i], bytes_of(members[i])};
      char* end = static_cast<char*>(bases[i]) + bytes_of(members[i]);
      EXPECT_EQ(gmr_lookup(end - 1, members[i]), region);
      ok(gmr_put(region, &source, end - 1 - rank, 1, members[i]));
    }
    for (int proc = 0; proc < size; ++proc) {
      EXPECT_EQ(region->slices[proc].base, expected[proc].base);
      EXPECT_EQ(region->slices[proc].size, expected[proc].size);
    }
    ok(gmr_flushall(region, 0));
    barrier();
    ok(gmr_sync(region));
    const char* end = static_cast<char*>(expected[rank].base) + bytes_of(rank);
    for (const int member : members) EXPECT_EQ(end[-1 - member], 'a' + member);
  }

  void expect_working_on(ARMCI_Group& group, const std::vector<int>& members) {
    const Memory memory(bytes_of(rank), group);
    expect_working(memory.region, memory.bases, members);
    EXPECT_EQ(memory.region->group.comm, group.comm);
    EXPECT_EQ(memory.region->group.grp_to_abs, group.grp_to_abs);
    gmr_destroy(memory.region, &group);
    expect_list({});
  }
};

TEST_F(Allocation, SubGroupMakesTheFirstCall) {
  ASSERT_EQ(iCC_g_INIT, 0) << "this test must run first";
  Group half(rank % 2, -rank);
  expect_working_on(half, reversed_half());
  EXPECT_EQ(iCC_g_INIT != 0, size == 1);
}

TEST_F(Allocation, SlicesGoByWorldRankAndBasesByGroupRank) {
  std::vector<int> members;
  for (int proc = 0; proc < size; ++proc) members.push_back(proc);
  expect_working_on(world, members);

  Group reversed(0, -rank);
  members = {members.rbegin(), members.rend()};
  expect_working_on(reversed, members);
  reversed.grp_to_abs = reversed.abs_to_grp = members.data();
  expect_working_on(reversed, members);

  Group half(rank % 2, -rank);
  expect_working_on(half, reversed_half());
  expect_working_on(self, {rank});
}

TEST_F(Allocation, OnMpiCommunicator) {
  const Group half(rank % 2, -rank);
  std::vector<void*> bases(half.size);
  gmr_t* region = gmr_create_on_mpi(bytes_of(rank), bases.data(), half.comm);
  expect_working(region, bases, reversed_half());
  gmr_destroy(region, nullptr);
  expect_list({});
}

TEST_F(Allocation, OnIccCommunicatorThatIsFreedFirst) {
  iCC_initialize();
  iCC_g_Comm half = iCC_g_COMM_NULL;
  iCC_g_Comm_split(iCC_g_COMM_WORLD, rank % 2, -rank, &half);
  std::vector<void*> bases(reversed_half().size());
  gmr_t* region = gmr_create_on_icc(bytes_of(rank), bases.data(), half);
  iCC_g_Comm_free(&half);
  expect_working(region, bases, reversed_half());
  gmr_destroy(region, nullptr);
  expect_list({});
}

TEST_F(Allocation, ListIsOldestFirst) {
  std::vector<gmr_t*> regions;
  for (int i = 0; i < 4; ++i) regions.push_back(Memory(8, i % 2 == 0 ? world : self).region);
  expect_list(regions);
  for (const int doomed : {1, 0, 1}) {  // The middle, the head and the tail.
    gmr_destroy(regions[doomed], nullptr);
    regions.erase(regions.begin() + doomed);
    expect_list(regions);
  }
  regions.push_back(Memory(8, self).region);
  expect_list(regions);
}

TEST_F(Allocation, EmptySlicesAreNullAndNeverMatch) {
  const Memory memory(rank == last ? 3 : 0, world);
  ASSERT_NE(memory.region, nullptr);
  for (int proc = 0; proc < last; ++proc) {
    EXPECT_EQ(memory.bases[proc], nullptr);
    EXPECT_EQ(memory.region->slices[proc].base, nullptr);
    EXPECT_EQ(memory.region->slices[proc].size, 0);
    EXPECT_EQ(gmr_lookup(nullptr, proc), nullptr);
    EXPECT_EQ(gmr_lookup(memory.at(last), proc), nullptr);
  }
  char text[] = "ab";
  if (rank == 0) ok(gmr_put(memory.region, text, memory.at(last), 3, last));
  memory.settle();
  EXPECT_STREQ(rank == last ? memory.at(last) : text, "ab");
}

TEST_F(Allocation, LookupAgreesWithAScanAtEveryEdge) {
  std::vector<gmr_t*> regions;
  for (int i = 0; i < 200; ++i) {
    regions.push_back(Memory(1 + (i * 37 + rank) % 128, i % 50 == 0 ? world : self).region);
  }
  std::vector<std::pair<char*, int>> probes;
  for (const gmr_t* region : regions) {
    for (int proc = 0; proc < size; ++proc) {
      const auto [base, bytes] = region->slices[proc];
      if (bytes == 0) continue;
      for (const long offset : {-1L, 0L, bytes - 1, bytes}) {
        probes.emplace_back(static_cast<char*>(base) + offset, proc);
      }
    }
  }
  const auto scan = [](const char* address, int proc) {
    gmr_t* region = gmr_list;
    for (; region != nullptr; region = region->next) {
      const char* base = static_cast<char*>(region->slices[proc].base);
      if (base <= address && address < base + region->slices[proc].size) break;
    }
    return region;
  };
  for (const size_t step : {3, 0}) {
    for (const auto& [address, proc] : probes) {
      ASSERT_EQ(gmr_lookup(address, proc), scan(address, proc));
    }
    for (size_t i = 0; step > 0 && i < regions.size(); i += step) gmr_destroy(regions[i], nullptr);
  }
}

TEST_F(Allocation, DestroyNeedsOnlyOneMemberToNameTheRegion) {
  Group reversed(0, -rank);
  gmr_t* bystander = Memory(8, reversed).region;
  for (int namer = 0; namer < size; ++namer) {
    const Memory memory(8, reversed);
    gmr_destroy(nullptr, &reversed);
    expect_list({bystander, memory.region});
    gmr_destroy(rank == namer ? memory.region : nullptr, &reversed);
    expect_list({bystander});
    EXPECT_EQ(gmr_lookup(memory.at(0), last), nullptr);
  }
  gmr_destroy(bystander, &reversed);
}

TEST_F(Allocation, DestroyCompletesTransfers) {
  const Memory memory(8, world);
  long sent = 77 + rank;
  long received = 0;
  ok(gmr_put(memory.region, &sent, memory.at(next), 8, next));
  ok(gmr_get(memory.region, memory.at(next), &received, 8, next));
  gmr_destroy(memory.region, &world);
  EXPECT_EQ(received, sent);
}

TEST_F(Allocation, DestroyAllCountsRegionsOfEveryGroup) {
  EXPECT_EQ(gmr_destroy_all(), 0);
  Group half(rank % 2);
  const Memory first(8, world);
  for (int i = 0; i <= rank % 2; ++i) Memory(8, half);
  Memory(rank == 0 ? 8 : 0, world);
  EXPECT_EQ(gmr_destroy_all(), 3 + rank % 2);
  expect_list({});
  EXPECT_EQ(gmr_lookup(first.at(0), 0), nullptr);
}

TEST_F(Allocation, UnlockCompletesTransfersAndLockReopens) {
  const Memory memory(8, world);
  for (long round = 1; round <= 2; ++round) {
    long sent = 10 * round + rank;
    ok(gmr_put(memory.region, &sent, memory.at(next), 8, next));
    ok(gmr_unlockall(memory.region));
    barrier();
    ok(gmr_lockall(memory.region));
    ok(gmr_sync(memory.region));
    EXPECT_EQ(*memory.at<long>(rank), 10 * round + previous);
    barrier();
  }
  ok(gmr_unlockall(memory.region));  // It can be destroyed like this too.
}

TEST_F(Allocation, SyncPublishesStores) {
  const Memory memory(8, world);
  *memory.at<long>(rank) = 40 + rank;
  memory.settle();
  long seen = 0;
  ok(gmr_get(memory.region, memory.at(next), &seen, 8, next));
  ok(gmr_flush(memory.region, next, 1));
  EXPECT_EQ(seen, 40 + next);
}

TEST_F(Allocation, ProgressLetsAPollingTargetBeReached) {
  gmr_progress();  // It needs no region.
  const Memory memory(1, world);
  char token = 7;
  const auto pass_on = [&] {
    ok(gmr_put(memory.region, &token, memory.at(next), 1, next));
    ok(gmr_flush(memory.region, next, 0));
  };
  if (rank == 0) pass_on();
  while (*memory.at<volatile char>(rank) != token) {
    gmr_progress();
    gmr_sync(memory.region);
    std::this_thread::yield();
  }
  if (rank != 0) pass_on();
}

using Handle = Allocation;

TEST_F(Handle, FreesItsRegion) {
  iCC_initialize();
  {
    const Region on_mpi(bytes_of(rank), MPI_COMM_WORLD);
    const Region on_icc(bytes_of(rank), Communicator(iCC_g_COMM_WORLD).split(0, -rank));
    expect_list({on_mpi.get(), on_icc.get()});
    EXPECT_EQ(live_windows, 2);
    EXPECT_EQ(on_mpi.base(next), on_mpi.get()->slices[next].base);
    EXPECT_EQ(on_icc.base(last - next), on_icc.get()->slices[next].base);
    EXPECT_EQ(on_icc.local<int>().data(), on_icc.get()->slices[rank].base);
    EXPECT_EQ(on_icc.local<int>().size(), bytes_of(rank) / sizeof(int));
  }
  expect_list({});
}

TEST_F(Handle, Moves) {
  Region first(8, MPI_COMM_WORLD);
  gmr_t* region = first.get();
  Region second(std::move(first));
  first = Region(16, MPI_COMM_WORLD);
  expect_list({region, first.get()});
  first = std::move(second);
  expect_list({region});
  EXPECT_EQ(first.get(), region);
  EXPECT_EQ(first.local().size(), 8U);
  first = Region();
  expect_list({});
}

TEST_F(Handle, MayBeEmpty) {
  const Region empty(0, MPI_COMM_WORLD);
  EXPECT_EQ(empty.get(), nullptr);
  EXPECT_TRUE(empty.local().empty());
}

TEST_F(Handle, ThrowsIfTheErrorHandlerReturns) {
  const Group group;
  MPI_Comm_set_errhandler(group.comm, MPI_ERRORS_RETURN);
  EXPECT_THROW(Region(rank == 0 ? -1 : 8, group.comm), Error);
}

// The later regions may have the addresses that the earlier ones had.
TEST_F(Handle, SurvivesDestroyAllAndSparesLaterRegions) {
  constexpr int kRegions = 12;
  std::vector<Region> stale;
  for (int i = 0; i < kRegions; ++i) stale.emplace_back(8, MPI_COMM_SELF);
  EXPECT_EQ(gmr_destroy_all(), kRegions);
  std::vector<gmr_t*> later;
  for (int i = 0; i < kRegions; ++i) later.push_back(Memory(8, self).region);
  stale.clear();
  expect_list(later);
}

// Faults of ARMCI-MPI's own layer. Those of its range checks are with the other bad input.
using Defect = Allocation;

TEST_F(Defect, DestroyWorksWhenTheAnnouncersSliceIsEmpty) {
  gmr_t* bystander = Memory(rank == 0 ? 8 : 0, world).region;
  const Memory memory(rank == 0 ? 8 : 0, world);
  gmr_destroy(rank == last ? memory.region : nullptr, &world);
  expect_list({bystander});
}

TEST_F(Defect, FlushOfANonMemberSucceeds) {
  const Memory memory(8, self);
  for (int proc = 0; proc < size; ++proc) {
    for (const int local_only : {0, 1}) ok(gmr_flush(memory.region, proc, local_only));
  }
}

TEST_F(Defect, AllEmptyCreateLeaksNoWindow) {
  EXPECT_EQ(Memory(0, world).region, nullptr);
  EXPECT_EQ(live_windows, 0);
  expect_list({});
}

TEST_F(Defect, AllEmptyCreateClearsExactlyTheGroupsBases) {
  Group half(rank % 2);
  std::vector<void*> bases(size + 1, this);
  EXPECT_EQ(gmr_create(0, bases.data(), &half), nullptr);
  for (int i = 0; i <= size; ++i) EXPECT_EQ(bases[i], i < half.size ? nullptr : this);
}

}  // namespace
}  // namespace icc::test
