// ICC_VERIFY through the C interface, on three ranks.
#include <icc/icc.h>

#include <cstdint>
#include <span>
#include <vector>

#include "iCC_group.h"
#include "tests/runtime/verify/printed.h"

namespace icc::test {
namespace {

using Longs = std::vector<long>;

class Verify : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(iCC_g_Group_init(), iCC_g_OK); }

  void expect(long code, const std::string& words, const std::function<long()>& call) {
    const Longs before = output;
    expect_report(code, words, call);
    EXPECT_EQ(output, before);
    long total = 0;
    EXPECT_EQ(iCC_g_Allreduce(in, &total, 1, type, iCC_g_ISUM, iCC_g_COMM_WORLD), iCC_g_OK);
    EXPECT_EQ(total, 3);
  }

  const bool odd = world_rank() == 2;  // The rank that differs.
  iCC_g_Datatype type = iCC_g_LONG;
  Longs input = Longs(8, 1);
  Longs output = {10, 11, 12, 13, 14, 15, 16, 17};
  Longs places = {0, 2, 4};
  long* in = input.data();
  long* out = output.data();
};

TEST_F(Verify, WhatAllRanksShare) {
  iCC_g_Comm world = iCC_g_COMM_WORLD;
  expect(iCC_g_ERROR_MISMATCH, "rank 0 calls bcast but rank 2 calls barrier",
         [&] { return odd ? iCC_g_Barrier(world) : iCC_g_Bcast(out, 1, type, 0, world); });
  expect(iCC_g_ERROR_ROOT, "rank 0 passes the root 0 but rank 2 passes the root 1",
         [&] { return iCC_g_Bcast(out, 1, type, odd ? 1 : 0, world); });
  expect(iCC_g_ERROR_MISMATCH, "with sum but rank 2 reduces with maximum",
         [&] { return iCC_g_Scan(in, out, 1, type, odd ? iCC_g_IMAX : iCC_g_ISUM, world); });
  expect(iCC_g_ERROR_MISMATCH, "5 but rank 2 has iCC_g_THRESHOLD 7", [&] {
    const long usual = iCC_g_THRESHOLD;
    iCC_g_THRESHOLD = odd ? 7 : 5;
    const long code = iCC_g_Barrier(world);
    iCC_g_THRESHOLD = usual;
    return code;
  });
}

TEST_F(Verify, CountsAndTypes) {
  iCC_g_Comm world = iCC_g_COMM_WORLD;
  Longs counts = {1, odd ? 2 : 1, 1};
  expect(iCC_g_ERROR_UNEQUAL_COUNTS, "rank 2 sends 16 bytes of iCC_g_LONG but rank 0 expects 8",
         [&] { return iCC_g_Allreduce(in, out, odd ? 2 : 1, type, iCC_g_ISUM, world); });
  expect(iCC_g_ERROR_UNEQUAL_COUNTS, "rank 2 sends 16 bytes of iCC_g_LONG but rank 1 expects 8",
         [&] { return iCC_g_Reduce_scatter(in, out, counts.data(), type, iCC_g_ISUM, world); });
  expect(iCC_g_ERROR_UNEQUAL_COUNTS, "rank 1 sends 8 bytes of iCC_g_LONG but rank 2 expects 16",
         [&] {
           return iCC_g_Allgatherv(in, 1, type, out, counts.data(), places.data(), type, world);
         });
  // The own block lies inside the receive buffer, and must not be moved either.
  expect(iCC_g_ERROR_DATATYPE_MISMATCH, "rank 2 sends 8 bytes of iCC_g_DOUBLE but rank 0", [&] {
    return iCC_g_Gather(out + 1, 1, odd ? iCC_g_DOUBLE : type, out, 1, type, 0, world);
  });
}

TEST_F(Verify, SignsAndExclusiveOr) {
  iCC_g_Comm world = iCC_g_COMM_WORLD;
  expect(iCC_g_ERROR_DATATYPE_MISMATCH, "rank 2 sends 1 bytes of iCC_g_UINT8 but rank 0", [&] {
    return iCC_g_Allreduce(in, out, 1, odd ? iCC_g_UINT8 : iCC_g_INT8, iCC_g_IMAX, world);
  });
  expect(iCC_g_ERROR_MISMATCH, "with bitwise or but rank 2 reduces with bitwise xor",
         [&] { return iCC_g_Scan(in, out, 1, type, odd ? iCC_g_BXOR : iCC_g_BOR, world); });
  expect(iCC_g_ERROR_MISMATCH, "with logical or but rank 2 reduces with logical xor", [&] {
    return iCC_g_Scan(in, out, 1, iCC_g_LOGICAL, odd ? iCC_g_LXOR : iCC_g_LOR, world);
  });
}

TEST_F(Verify, TheCppInterface) {
  std::uint8_t count = 1;
  if (odd) {
    count = icc::world().allreduce(count, sum);
  } else {
    EXPECT_EQ(iCC_g_Allreduce(&count, &count, 1, iCC_g_UINT8, iCC_g_ISUM, iCC_g_COMM_WORLD),
              iCC_g_OK);
  }
  EXPECT_EQ(count, 3);

  // The mismatch fails the wait, which completes the request all the same.
  const Communicator comm = icc::world().duplicate();
  std::vector<ValueIndex<double>> values(1);
  Request request = odd ? comm.iallreduce(values, maxloc) : comm.iallreduce(values, minloc);
  expect(iCC_g_ERROR_MISMATCH, "with minloc but rank 2 reduces with maxloc", [&]() -> long {
    try {
      wait_any(std::span(&request, 1));
      return iCC_g_OK;
    } catch (const Error& error) {
      return error.code();
    }
  });
  EXPECT_FALSE(wait_any(std::span(&request, 1)));
}

TEST_F(Verify, BadArgumentOnOneRank) {
  expect(iCC_g_ERROR_COUNT, "on rank 2, the count -1 is negative",
         [&] { return iCC_g_Bcast(out, odd ? -1 : 1, type, 0, iCC_g_COMM_WORLD); });
}

TEST_F(Verify, LegalDifferences) {
  iCC_g_Comm world = iCC_g_COMM_WORLD;
  EXPECT_EQ(iCC_g_Bcast(out, 0, odd ? iCC_g_CHAR : type, 0, world), iCC_g_OK);
  EXPECT_EQ(iCC_g_Allreduce(odd ? iCC_g_IN_PLACE : in, out, 1, type, iCC_g_ISUM, world), iCC_g_OK);
  EXPECT_EQ(output[0], 12);
  EXPECT_EQ(iCC_g_Allgather(out + 1, 1, type, out, 1, type, world), iCC_g_OK);
  EXPECT_EQ(output, (Longs{11, 11, 11, 13, 14, 15, 16, 17}));
}

}  // namespace
}  // namespace icc::test
