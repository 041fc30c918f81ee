// row() and column(), whoever asks for them and in whatever order.
#include <array>
#include <cstdlib>

#include "tests/cpp/fixture.h"

namespace icc::test {
namespace {

int highest_tag() {
  int* value = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&value), &found);
  return *value;
}

class RowsAndColumns : public Cpp {
 protected:
  Longs members(const Communicator& comm) const { return comm.allgather(long{rank}); }
  Longs row_list() const { return {group.rowlist, group.rowlist + group.nrowlist}; }
  Longs column_list() const { return {group.collist, group.collist + group.ncollist}; }

  const Communicator parent = world.split(0, -rank);
  const iCC_g_tgroup& group = *parent.handle()->group;
  const bool has_few_tags =
      std::getenv("ICC_TAG_LIMIT") != nullptr || highest_tag() < (1 << 28) - 1;
};

TEST_F(RowsAndColumns, ComeInEitherOrder) {
  const Communicator first = rank == 0 ? parent.column() : parent.row();
  EXPECT_EQ(members(parent.row()), row_list());
  EXPECT_EQ(members(parent.column()), column_list());
  EXPECT_EQ(first.handle(), (rank == 0 ? parent.column() : parent.row()).handle());
}

TEST_F(RowsAndColumns, NeedNoOtherRank) {
  if (has_few_tags) GTEST_SKIP();
  if (rank == last) {
    EXPECT_EQ(parent.column().size(), group.ncollist);
    EXPECT_EQ(parent.column().row().allreduce(5, sum), 5);
    EXPECT_EQ(parent.column().column().size(), group.ncollist);
  }
  EXPECT_EQ(parent.allreduce(1, sum), ranks);
  if (group.mypos_col == 0) {
    EXPECT_EQ(members(parent.row()), row_list());
  }
  EXPECT_EQ(parent.allreduce(1, sum), ranks);
}

TEST_F(RowsAndColumns, HaveRowsAndColumnsOfTheirOwn) {
  EXPECT_EQ(members(parent.row().row()), row_list());
  EXPECT_EQ(members(parent.row().column().row()), Longs{rank});
  EXPECT_EQ(members(parent.column().duplicate().column()), column_list());
}

// Over several epochs, with ranks that start the three in different orders.
TEST_F(RowsAndColumns, KeepTheirMessagesApart) {
  const std::array comms = {parent, parent.row(), parent.column()};
  for (long call = 0; call < (has_few_tags ? 10 : 270); ++call) {
    std::array<long, 3> values{};
    std::array<Request, 3> requests;
    for (int turn = 0; turn < 3; ++turn) {
      const int which = (rank + turn) % 3;
      values[which] = comms[which].rank() == 0 ? 3 * call + which : -1;
      requests[which] = comms[which].ibcast(std::span(&values[which], 1), 0);
    }
    wait_all(requests);
    ASSERT_EQ(values, (std::array{3 * call, 3 * call + 1, 3 * call + 2}));
  }
}

}  // namespace
}  // namespace icc::test
