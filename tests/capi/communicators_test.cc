// Making communicators and inter-communicators, and starting the library.
#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

#include "iCC_mpi.h"
#include "tests/capi/fixture.h"

namespace icc::test {
namespace {

using Communicators = Interface;

// The members of a new communicator, which is then freed.
Longs take(iCC_g_Comm& comm) {
  if (comm == iCC_g_COMM_NULL) return {};
  Longs ranks = liveness_check(comm);
  EXPECT_EQ(ranks, members(comm->group));
  long value = -1;
  EXPECT_OK(iCC_g_Comm_size(comm, &value));
  EXPECT_EQ(value, std::ssize(ranks));
  EXPECT_OK(iCC_g_Comm_rank(comm, &value));
  EXPECT_EQ(ranks.at(value), world_rank());
  EXPECT_EQ(comm->source, value);
  EXPECT_OK(iCC_g_Comm_free(&comm));
  EXPECT_EQ(comm, iCC_g_COMM_NULL);
  return ranks;
}

long compare(iCC_g_Comm first, iCC_g_Comm second) {
  long result = -1;
  EXPECT_OK(iCC_g_Comm_compare(first, second, &result));
  return result;
}

Longs reversed(Longs ranks) {
  std::ranges::reverse(ranks);
  return ranks;
}

Longs joined(Longs first, const Longs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TEST_F(Communicators, DupAndCompare) {
  iCC_g_Comm comm = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_dup(world, &comm));
  EXPECT_EQ(compare(world, world), iCC_g_IDENT);
  EXPECT_EQ(compare(world, comm), iCC_g_CONGRUENT);
  EXPECT_EQ(take(comm), counting<long>(size));
  ASSERT_OK(iCC_g_Comm_split(world, 0, -rank, &comm));
  EXPECT_EQ(compare(world, comm), size > 1 ? iCC_g_SIMILAR : iCC_g_CONGRUENT);
  EXPECT_EQ(compare(iCC_g_COMM_SELF, comm), size > 1 ? iCC_g_UNEQUAL : iCC_g_CONGRUENT);
  EXPECT_EQ(take(comm), reversed(counting<long>(size)));
}

TEST_F(Communicators, SplitByWideColorsLeavingOneOut) {
  iCC_g_Comm comm = world;
  ASSERT_OK(iCC_g_Comm_split(world, rank == 1 ? iCC_g_UNDEFINED : (rank % 2L) << 40, 7, &comm));
  EXPECT_EQ(take(comm),
            ranks_where([&](long r) { return rank != 1 && r != 1 && r % 2 == rank % 2; }));
}

TEST_F(Communicators, CreateFromOneGroupOrFromDisjointOnes) {
  const Longs evens = reversed(ranks_where([](long r) { return r % 2 == 0; }));
  const Longs alike = ranks_where([&](long r) { return r % 2 == rank % 2; });
  iCC_g_Comm comm = world;
  ASSERT_OK(iCC_g_Comm_create(world, group_of(evens), &comm));
  EXPECT_EQ(take(comm), rank % 2 == 0 ? evens : Longs{});
  ASSERT_OK(iCC_g_Comm_create(world, group_of(alike), &comm));
  EXPECT_EQ(take(comm), alike);
  comm = world;
  ASSERT_OK(iCC_g_Comm_create(world, iCC_g_GROUP_EMPTY, &comm));
  EXPECT_EQ(comm, iCC_g_COMM_NULL);
}

TEST_F(Communicators, RowsAndColumnsAreThoseOfTheGroup) {
  iCC_g_Comm backwards = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_split(world, 0, -rank, &backwards));
  const iCC_g_tgroup& group = *backwards->group;
  iCC_g_Comm line = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_row(backwards, &line));
  EXPECT_EQ(take(line), Longs(group.rowlist, group.rowlist + group.nrowlist));
  ASSERT_OK(iCC_g_Comm_col(backwards, &line));
  EXPECT_EQ(take(line), Longs(group.collist, group.collist + group.ncollist));
  take(backwards);
}

TEST_F(Communicators, ARowThatMeetsAColumnFailsOnAll) {
  if (size == 1) GTEST_SKIP();
  iCC_g_Comm line = iCC_g_COMM_NULL;
  EXPECT_ERROR(MISMATCH, (rank == last ? iCC_g_Comm_col : iCC_g_Comm_row)(world, &line));
  EXPECT_EQ(line, iCC_g_COMM_NULL);
}

TEST_F(Communicators, FromMpi) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &host);
  iCC_g_Comm comm = iCC_g_COMM_NULL;
  EXPECT_ERROR(COMM_NULL, iCC_g_Comm_from_mpi(MPI_COMM_NULL, &comm));
  EXPECT_ERROR(NULL, iCC_g_Comm_from_mpi(MPI_COMM_WORLD, rank == last ? nullptr : &comm));
  ASSERT_OK(iCC_g_Comm_from_mpi(host, &comm));
  MPI_Comm_free(&host);
  EXPECT_EQ(take(comm), reversed(ranks_where([&](long r) { return r % 2 == rank % 2; })));
}

TEST_F(Communicators, OneRanksMistakeFailsTheCallOnAll) {
  const bool errs = rank == last;
  iCC_g_Comm comm = world;
  EXPECT_ERROR(NULL, iCC_g_Comm_dup(world, errs ? nullptr : &comm));
  EXPECT_ERROR(ARGUMENT, iCC_g_Comm_split(world, errs ? -5 : 0, 0, &comm));
  EXPECT_ERROR(GROUP_NULL, iCC_g_Comm_create(world, errs ? iCC_g_GROUP_NULL : world->group, &comm));
  if (size > 1) {
    EXPECT_ERROR(MEMBERSHIP, iCC_g_Comm_create(iCC_g_COMM_SELF, world->group, &comm));
    iCC_g_Group backwards = group_of(reversed(counting<long>(size)));
    EXPECT_ERROR(MISMATCH, iCC_g_Comm_create(world, errs ? backwards : world->group, &comm));
  }
  EXPECT_ERROR(COMM_NULL, iCC_g_Comm_dup(iCC_g_COMM_NULL, &comm));
  EXPECT_ERROR(INTERCOMMUNICATOR, iCC_g_Intercomm_merge(world, FALSE, &comm));
  EXPECT_ERROR(ARGUMENT, iCC_g_Comm_free(&comm));
  EXPECT_EQ(comm, world);
  comm = iCC_g_COMM_NULL;
  EXPECT_ERROR(COMM_NULL, iCC_g_Comm_free(&comm));
  EXPECT_ERROR(NULL, iCC_g_Comm_free(nullptr));
}

TEST_F(Communicators, ThousandsAtOnceAndInTurn) {
  if (size != 2) GTEST_SKIP();
  const auto use_a_duplicate = [&](iCC_g_Comm& comm) {
    int value = rank + 1;
    ASSERT_OK(iCC_g_Comm_dup(world, &comm));
    ASSERT_OK(iCC_g_Allreduce(in_place, &value, 1, iCC_g_INT, iCC_g_ISUM, comm));
    ASSERT_EQ(value, 3);
  };
  std::vector<iCC_g_Comm> held(2000);
  std::ranges::for_each(held, use_a_duplicate);
  for (int cycle = 0; cycle < 10000; ++cycle) {
    iCC_g_Comm comm = iCC_g_COMM_NULL;
    use_a_duplicate(comm);
    ASSERT_OK(iCC_g_Comm_free(&comm));
  }
  for (iCC_g_Comm& comm : held) ASSERT_OK(iCC_g_Comm_free(&comm));
}

TEST_F(Communicators, EachThreadUsesItsOwn) {
  if (size != 2) GTEST_SKIP();
  std::vector<iCC_g_Comm> comms(4);
  for (iCC_g_Comm& comm : comms) ASSERT_OK(iCC_g_Comm_dup(world, &comm));
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int turn = 0; turn < 4; ++turn) {
    threads.emplace_back([&, thread = rank == 0 ? turn : 3 - turn] {
      iCC_g_Comm own = iCC_g_COMM_NULL;
      ASSERT_OK(iCC_g_Comm_dup(comms[thread], &own));
      for (int call = 0; call < 1000; ++call) {
        int value = thread + rank;
        ASSERT_OK(iCC_g_Allreduce(in_place, &value, 1, iCC_g_INT, iCC_g_ISUM, own));
        ASSERT_EQ(value, 2 * thread + 1);
      }
      take(own);
      take(comms[thread]);
    });
  }
}

// The even ranks face the odd ones.
class Intercommunicators : public Interface {
 protected:
  void SetUp() override {
    Interface::SetUp();
    if (size < 2) GTEST_SKIP();
    ASSERT_OK(iCC_g_Comm_split(world, rank % 2, 0, &side));
    // Each side's last member leads.
    ASSERT_OK(iCC_g_Intercomm_create(side, std::ssize(ours) - 1, world, theirs.back(), 5, &inter));
  }

  void TearDown() override {
    if (size > 1) {
      EXPECT_OK(iCC_g_Comm_free(&inter));
      take(side);
    }
    Interface::TearDown();
  }

  Longs merged(iCC_g_Comm comm, bool evens_high) const {
    iCC_g_Comm both = iCC_g_COMM_NULL;
    EXPECT_OK(iCC_g_Intercomm_merge(comm, even == evens_high ? 7 : FALSE, &both));
    return take(both);
  }

  const bool even = rank % 2 == 0;
  const Longs evens = ranks_where([](long r) { return r % 2 == 0; });
  const Longs odds = ranks_where([](long r) { return r % 2 == 1; });
  const Longs ours = even ? evens : odds;
  const Longs theirs = even ? odds : evens;
  iCC_g_Comm side = iCC_g_COMM_NULL;
  iCC_g_Comm inter = iCC_g_COMM_NULL;
};

TEST_F(Intercommunicators, FieldsAndQueries) {
  EXPECT_EQ(inter->inter_flag, TRUE);
  EXPECT_EQ(inter->source, rank / 2);
  EXPECT_EQ(members(inter->group), theirs);
  EXPECT_EQ(members(inter->local_group), ours);
  long value = -1;
  EXPECT_OK(iCC_g_Comm_test_inter(inter, &value));
  EXPECT_EQ(value, TRUE);
  EXPECT_OK(iCC_g_Comm_test_inter(side, &value));
  EXPECT_EQ(value, FALSE);
  EXPECT_OK(iCC_g_Comm_size(inter, &value));
  EXPECT_EQ(value, std::ssize(ours));
  EXPECT_OK(iCC_g_Comm_remote_size(inter, &value));
  EXPECT_EQ(value, std::ssize(theirs));
  iCC_g_Group group = iCC_g_GROUP_NULL;
  ASSERT_OK(iCC_g_Comm_group(inter, &group));
  EXPECT_EQ(members(group), ours);
  EXPECT_OK(iCC_g_Group_free(&group));
  ASSERT_OK(iCC_g_Comm_remote_group(inter, &group));
  EXPECT_EQ(members(group), theirs);
  EXPECT_OK(iCC_g_Group_free(&group));
  EXPECT_EQ(compare(inter, side), iCC_g_UNEQUAL);
  EXPECT_ERROR(INTERCOMMUNICATOR, iCC_g_Comm_remote_size(side, &value));
  EXPECT_ERROR(INTERCOMMUNICATOR, iCC_g_Barrier(inter));
  EXPECT_ERROR(INTERCOMMUNICATOR, iCC_g_Bcast(&value, 1, iCC_g_LONG, 0, inter));
}

TEST_F(Intercommunicators, MergePutsTheHighSideLast) {
  EXPECT_EQ(merged(inter, false), joined(evens, odds));
  EXPECT_EQ(merged(inter, true), joined(odds, evens));
  iCC_g_Comm tied = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Intercomm_merge(inter, TRUE, &tied));
  EXPECT_EQ(take(tied), joined(evens, odds));
}

TEST_F(Intercommunicators, DupSplitAndCreate) {
  iCC_g_Comm made = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_dup(inter, &made));
  EXPECT_EQ(compare(inter, made), iCC_g_CONGRUENT);
  EXPECT_EQ(merged(made, false), joined(evens, odds));
  EXPECT_OK(iCC_g_Comm_free(&made));

  // Neighbours pair off; an odd one out faces nobody.
  ASSERT_OK(iCC_g_Comm_split(inter, rank / 2, 0, &made));
  ASSERT_EQ(made == iCC_g_COMM_NULL, even && rank == last);
  if (made != iCC_g_COMM_NULL) {
    EXPECT_EQ(merged(made, true), (Longs{rank | 1, rank & ~1}));
    EXPECT_OK(iCC_g_Comm_free(&made));
  }

  ASSERT_OK(iCC_g_Comm_create(inter, group_of(even ? reversed(evens) : Longs{1}), &made));
  ASSERT_EQ(made != iCC_g_COMM_NULL, even || rank == 1);
  if (made != iCC_g_COMM_NULL) {
    EXPECT_EQ(merged(made, false), joined(reversed(evens), {1}));
    EXPECT_OK(iCC_g_Comm_free(&made));
  }
  made = world;
  ASSERT_OK(iCC_g_Comm_create(inter, even ? side->group : iCC_g_GROUP_EMPTY, &made));
  EXPECT_EQ(made, iCC_g_COMM_NULL);
}

TEST_F(Intercommunicators, BadArgumentsFailOnBothSides) {
  iCC_g_Comm made = world;
  const long partner = theirs.front();
  EXPECT_ERROR(NULL,
               iCC_g_Intercomm_create(side, 0, world, partner, 0, rank == last ? nullptr : &made));
  EXPECT_ERROR(MISMATCH, iCC_g_Intercomm_create(side, 0, world, partner, rank, &made));
  EXPECT_ERROR(MYPOS, iCC_g_Intercomm_create(side, size, world, partner, 0, &made));
  EXPECT_ERROR(MYPOS, iCC_g_Intercomm_create(side, 0, world, size, 0, &made));
  EXPECT_ERROR(COMM_NULL, iCC_g_Intercomm_create(side, 0, iCC_g_COMM_NULL, partner, 0, &made));
  EXPECT_ERROR(ARGUMENT, iCC_g_Intercomm_create(world, 0, world, 1, 0, &made));
  if (size > 2) {
    EXPECT_ERROR(MISMATCH, iCC_g_Intercomm_merge(inter, rank == 0, &made));
  }
  EXPECT_EQ(made, world);
}

// Restarts the library with one setting changed.
class Restart : public Interface {
 protected:
  static long restart_with(const char* name, const char* value) {
    const char* current = std::getenv(name);
    const std::string saved = current != nullptr ? current : "";
    EXPECT_OK(iCC_g_Finalize());
    if (world_rank() == 0) setenv(name, value, 1);
    const long status = iCC_g_Group_init();
    saved.empty() ? unsetenv(name) : setenv(name, saved.c_str(), 1);
    return status;
  }

  void TearDown() override {
    EXPECT_OK(iCC_g_Finalize());
    ASSERT_OK(iCC_g_Group_init());
    Interface::TearDown();
  }
};

TEST_F(Restart, RankZerosSettingHoldsOnAllAndOldHandlesEnd) {
  iCC_g_Comm old = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_dup(world, &old));
  ASSERT_OK(restart_with("ICC_THRESHOLD", "3k"));
  EXPECT_EQ(iCC_g_THRESHOLD, 3072);
  EXPECT_ERROR(COMM_NULL, iCC_g_Barrier(old));
  EXPECT_OK(iCC_g_Comm_free(&old));
}

TEST_F(Restart, ABadSettingNamesItselfAndTheValidValues) {
  struct Case {
    const char* name;
    const char* value;
    long code;
    const char* hint;
  };
  for (const Case& bad : {Case{"ICC_TOPOLOGY", "ring", iCC_g_ERROR_SETTING, "mesh:RxC"},
                          {"ICC_TOPOLOGY", "mesh:9x9", iCC_g_ERROR_BLOCK_SIZE, "9x9"},
                          {"ICC_THRESHOLD", "lots", iCC_g_ERROR_SETTING, "4k"},
                          {"ICC_ALGORITHM", "fastest", iCC_g_ERROR_SETTING, "bucket"},
                          {"ICC_LOG", "perhaps", iCC_g_ERROR_SETTING, "off"}}) {
    EXPECT_EQ(restart_with(bad.name, bad.value), bad.code);
    const std::string detail = iCC_g_Error_detail();
    EXPECT_NE(detail.find(bad.name), std::string::npos) << detail;
    EXPECT_NE(detail.find(bad.hint), std::string::npos) << detail;
    EXPECT_EQ(iCC_g_INIT, 0);
    EXPECT_EQ(iCC_g_Group_init(), bad.code);
    EXPECT_ERROR(NO_INITIALIZATION, iCC_g_Barrier(world));
  }
}

}  // namespace
}  // namespace icc::test
