// Communicators that the drop-in connects as they are made, and those of one rank.
#include <algorithm>
#include <array>
#include <functional>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

using Constructors = DropIn;
using Make = std::function<void(MPI_Comm parent, MPI_Comm* made)>;

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

void without_the_first_rank(MPI_Comm parent, MPI_Comm* made) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group rest = MPI_GROUP_NULL;
  const int first = 0;
  MPI_Comm_group(parent, &all);
  MPI_Group_excl(all, 1, &first, &rest);
  MPI_Comm_create(parent, rest, made);
  MPI_Group_free(&rest);
  MPI_Group_free(&all);
}

void row_of_a_grid(MPI_Comm parent, MPI_Comm* made) {
  const std::array lengths{size_of(parent) > 3 ? 2 : 1, std::min(size_of(parent), 2)};
  const std::array second{0, 1};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(parent, 2, lengths.data(), second.data(), 1, &grid);
  if (grid == MPI_COMM_NULL) return;
  MPI_Cart_sub(grid, second.data(), made);
  MPI_Comm_free(&grid);
}

std::vector<Make> all_constructors() {
  return {
      MPI_Comm_dup,
      [](MPI_Comm parent, MPI_Comm* made) { MPI_Comm_dup_with_info(parent, MPI_INFO_NULL, made); },
      [](MPI_Comm parent, MPI_Comm* made) {
        MPI_Comm_split(parent, rank_in(parent) == 1 ? MPI_UNDEFINED : 0, -rank_in(parent), made);
      },
      [](MPI_Comm parent, MPI_Comm* made) { MPI_Comm_split(parent, rank_in(parent) % 2, 0, made); },
      [](MPI_Comm parent, MPI_Comm* made) {
        MPI_Comm_split_type(parent, MPI_COMM_TYPE_SHARED, -rank_in(parent), MPI_INFO_NULL, made);
      },
      without_the_first_rank,
      row_of_a_grid};
}

void expect_the_hosts_order(MPI_Comm comm) {
  const int own = world_rank();
  Ints ours(size_of(comm));
  Ints hosts(size_of(comm));
  MPI_Request request = MPI_REQUEST_NULL;
  EXPECT_EQ(MPI_Allgather(&own, 1, MPI_INT, ours.data(), 1, MPI_INT, comm), MPI_SUCCESS);
  PMPI_Iallgather(&own, 1, MPI_INT, hosts.data(), 1, MPI_INT, comm, &request);
  host_wait(request);
  EXPECT_EQ(ours, hosts);
}

TEST_F(Constructors, ChildrenAndGrandchildrenHaveTheRightMembers) {
  const std::vector<Make> makers = all_constructors();
  for (std::size_t index = 0; index < makers.size(); ++index) {
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Comm grandchild = MPI_COMM_NULL;
    makers[index](index % 3 == 1 ? comm : MPI_COMM_WORLD, &child);
    if (child == MPI_COMM_NULL) continue;
    makers[(index + 2) % makers.size()](child, &grandchild);
    expect_the_hosts_order(child);
    MPI_Comm_free(&child);
    if (grandchild == MPI_COMM_NULL) continue;
    expect_the_hosts_order(grandchild);
    MPI_Comm_free(&grandchild);
  }
}

// The ranks' ids differ, as some get no child, and all are in use at once.
TEST_F(Constructors, ManyChildrenOfOneParentAreAllConnected) {
  const std::vector<Make> makers = all_constructors();
  std::vector<MPI_Comm> children;
  for (std::size_t index = 0; index < 150; ++index) {
    MPI_Comm child = MPI_COMM_NULL;
    makers[index % makers.size()](MPI_COMM_WORLD, &child);
    if (child != MPI_COMM_NULL) children.push_back(child);
  }
  for (MPI_Comm& child : children) expect_the_hosts_order(child);
  for (MPI_Comm& child : children) {
    expect_sum(child);
    MPI_Comm_free(&child);
  }
}

// Were the first call to connect it, the root would wait for the ranks that wait for its message.
TEST_F(Constructors, AFirstCallWaitsForNoMoreThanASecondDoes) {
  MPI_Comm child = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &child);
  int value = rank == 0 ? 7 : 0;
  if (rank == last) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Bcast(&value, 1, MPI_INT, 0, child);
  if (rank == 0) MPI_Send(nullptr, 0, MPI_INT, last, 0, comm);
  EXPECT_EQ(value, 7);
  MPI_Comm_free(&child);
}

TEST_F(Constructors, AHandleThatIsUsedAgainMeansTheNewCommunicator) {
  for (int turn = 0; turn < 4; ++turn) {
    MPI_Comm child = MPI_COMM_NULL;
    (turn % 2 == 0 ? MPI_Comm_split : PMPI_Comm_split)(MPI_COMM_WORLD, 0,
                                                       turn % 2 == 0 ? rank : -rank, &child);
    expect_the_hosts_order(child);
    (turn < 2 ? PMPI_Comm_free : MPI_Comm_free)(&child);
  }
}

// MPI forbids such a group, but Open MPI 4 makes the communicator. It works if the ranks happen to
// pick the same context id, which is also its Fortran handle.
TEST_F(Constructors, AGroupBeyondItsParentIsLeftToTheFirstCall) {
#if OMPI_MAJOR_VERSION + 0 != 4
  GTEST_SKIP() << "this host may refuse the group";
#else
  MPI_Comm alone = MPI_COMM_NULL;
  MPI_Comm child = MPI_COMM_NULL;
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone);
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  ASSERT_EQ(MPI_Comm_create(alone, everyone, &child), MPI_SUCCESS);
  const int id = MPI_Comm_c2f(child);
  ASSERT_EQ(host_sum(host_sum(id) != id * size ? 1 : 0), 0);
  expect_the_hosts_order(child);
  MPI_Group_free(&everyone);
  MPI_Comm_free(&child);
  MPI_Comm_free(&alone);
#endif
}

TEST_F(Constructors, OneRankCopiesAndStillRefusesMistakes) {
  MPI_Comm alone = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &alone);
  const Ints in{1, 2, 3};
  Ints out(3);
  EXPECT_EQ(MPI_Exscan(in.data(), out.data(), 3, MPI_INT, MPI_SUM, alone), MPI_SUCCESS);
  EXPECT_EQ(out, Ints(3));
  EXPECT_EQ(MPI_Reduce(in.data(), out.data(), 2, MPI_INT, MPI_SUM, 0, alone), MPI_SUCCESS);
  EXPECT_EQ(out, Ints({1, 2, 0}));
  EXPECT_EQ(class_of_error(MPI_Reduce(in.data(), out.data(), 3, MPI_INT, MPI_SUM, 1, alone)),
            MPI_ERR_ROOT);
  EXPECT_EQ(class_of_error(MPI_Allreduce(in.data(), out.data(), -1, MPI_INT, MPI_SUM, alone)),
            MPI_ERR_COUNT);
  EXPECT_EQ(class_of_error(MPI_Allreduce(in.data(), out.data(), 3, MPI_INT, MPI_OP_NULL, alone)),
            MPI_ERR_OP);
  EXPECT_EQ(class_of_error(MPI_Allreduce(out.data(), out.data(), 3, MPI_INT, MPI_SUM, alone)),
            MPI_ERR_BUFFER);
  EXPECT_EQ(out, Ints({1, 2, 0}));
  MPI_Comm_free(&alone);
}

}  // namespace
}  // namespace icc::test
