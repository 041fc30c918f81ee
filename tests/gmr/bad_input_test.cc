// A bad argument gives its error class and a message with the numbers, and touches no memory.
#include <algorithm>
#include <cctype>
#include <climits>
#include <functional>
#include <string>
#include <utility>

#include "iCC_group.h"
#include "tests/gmr/fixture.h"

namespace icc::test {
namespace {

constexpr int kBytes = 1000;
constexpr char kLocalGuard = 0x5a;

using Numbers = std::vector<long>;

bool mentions(const std::string& text, long number) {
  const std::string digits = std::to_string(number);
  for (size_t at = text.find(digits, 1); at != std::string::npos; at = text.find(digits, at + 1)) {
    if (std::isalnum(text[at - 1]) == 0 && std::isalnum(text[at + digits.size()]) == 0) return true;
  }
  return false;
}

int handled = MPI_SUCCESS;

void note_error(MPI_Comm* /*comm*/, int* code, ...) { handled = *code; }

// Only the group's errors return, so one that goes to the world's handler by mistake ends the job.
class BadInput : public GmrTest {
 protected:
  BadInput() { MPI_Comm_set_errhandler(group.comm, MPI_ERRORS_RETURN); }

  void TearDown() override {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    for (MPI_Datatype& type : types_) MPI_Type_free(&type);
    memory.settle();
    EXPECT_EQ(std::count(memory.at(rank), memory.at(rank) + kBytes, 0), kBytes);
    EXPECT_EQ(std::count(guarded_.begin(), guarded_.end(), kLocalGuard), std::ssize(guarded_));
    barrier();

    // The region still works, up to its last byte.
    std::vector<char> whole(kBytes, 1);
    ok(gmr_put(region, whole.data(), start, kBytes, next));
    memory.settle();
    EXPECT_EQ(std::count(memory.at(rank), memory.at(rank) + kBytes, 1), kBytes);
    GmrTest::TearDown();
  }

  static void let_world_return() { MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); }

  static void expect_message(const std::string& name, const Numbers& numbers,
                             const std::function<void()>& call) {
    testing::internal::CaptureStderr();
    call();
    const std::string message = testing::internal::GetCapturedStderr();
    ASSERT_TRUE(message.starts_with("icc: gmr_" + name + " on rank ")) << name << ": " << message;
    for (const long number : numbers) {
      EXPECT_TRUE(mentions(message.substr(message.find(':', 5)), number))
          << number << " is not in " << message;
    }
  }

  static void refused(const std::string& name, int code, const Numbers& numbers,
                      const std::function<int()>& call) {
    int returned = MPI_SUCCESS;
    expect_message(name, numbers, [&] { returned = call(); });
    EXPECT_EQ(returned, code) << name;
  }

  // The four typed calls, with `count` longs on the local sides.
  void typed_refused(int code, const Numbers& numbers, gmr_t* mreg, int count, void* remote,
                     int remote_count, MPI_Datatype type, int proc) {
    refused("put_typed", code, numbers, [&] {
      return gmr_put_typed(mreg, local, count, MPI_LONG, remote, remote_count, type, proc);
    });
    refused("get_typed", code, numbers, [&] {
      return gmr_get_typed(mreg, remote, remote_count, type, local, count, MPI_LONG, proc);
    });
    refused("accumulate_typed", code, numbers, [&] {
      return gmr_accumulate_typed(mreg, local, count, MPI_LONG, remote, remote_count, type, proc);
    });
    refused("get_accumulate_typed", code, numbers, [&] {
      return gmr_get_accumulate_typed(mreg, local, count, MPI_LONG, out, count, MPI_LONG, remote,
                                      remote_count, type, MPI_SUM, proc);
    });
  }

  // Every transfer that can move `count` longs.
  void all_refused(int code, const Numbers& numbers, gmr_t* mreg, void* remote, int count,
                   int proc) {
    const int bytes = count < 0 ? count : 8 * count;
    refused("put", code, numbers, [&] { return gmr_put(mreg, local, remote, bytes, proc); });
    refused("get", code, numbers, [&] { return gmr_get(mreg, remote, local, bytes, proc); });
    refused("accumulate", code, numbers,
            [&] { return gmr_accumulate(mreg, local, remote, count, MPI_LONG, proc); });
    refused("get_accumulate", code, numbers, [&] {
      return gmr_get_accumulate(mreg, local, out, remote, count, MPI_LONG, MPI_SUM, proc);
    });
    typed_refused(code, numbers, mreg, count, remote, count, MPI_LONG, proc);
    if (count != 1) return;
    refused("fetch_and_op", code, numbers,
            [&] { return gmr_fetch_and_op(mreg, local, out, remote, MPI_LONG, MPI_SUM, proc); });
  }

  MPI_Datatype kept(MPI_Datatype type) { return types_.emplace_back(committed(type)); }

  MPI_Datatype vector_of_longs(int blocks, int stride) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(blocks, 1, stride, MPI_LONG, &type);
    return kept(type);
  }

 private:
  std::vector<char> guarded_ = std::vector<char>(4 * kBytes, kLocalGuard);
  std::vector<MPI_Datatype> types_;

 protected:
  Group group;
  const Memory memory{kBytes, group};
  gmr_t* const region = memory.region;
  char* const start = memory.at(next);
  char* local = guarded_.data();
  char* out = guarded_.data() + 2 * kBytes;
};

TEST_F(BadInput, AddressOutsideTheSlice) {
  for (const int count : {0, 1}) {
    for (const int offset : {-1, kBytes, 1 << 30}) {
      all_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, start + offset, count, next);
    }
  }
}

TEST_F(BadInput, RangePastTheEnd) {
  all_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, start + kBytes - 23, 3, next);
  all_refused(MPI_ERR_RMA_RANGE, {kBytes, kBytes + 8}, region, start, kBytes / 8 + 1, next);
  refused("put", MPI_ERR_RMA_RANGE, {kBytes, INT_MAX},
          [&] { return gmr_put(region, local, start, INT_MAX, next); });
}

TEST_F(BadInput, TypedRangePastEitherEnd) {
  typed_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, 2, start, 1, vector_of_longs(2, 125), next);
  typed_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, 4, start, 2, vector_of_longs(2, 62), next);
  typed_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, 2, start + 8, 1, vector_of_longs(2, -2), next);
}

TEST_F(BadInput, ExtentThatIsNegativeOrOverflows) {
  for (const MPI_Aint extent : {-8L, 1L << 32, 1L << 62}) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_LONG, 0, extent, &type);
    typed_refused(MPI_ERR_RMA_RANGE, {}, region, 5, start + 24, 5, kept(type), next);
  }
}

TEST_F(BadInput, DefectRangeCheckCountsLowerBounds) {
  for (const MPI_Aint bound : {-8, kBytes - 7}) {
    MPI_Datatype type = kept(displaced(bound, 1, MPI_LONG));
    typed_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, 1, start, 1, type, next);
    typed_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, 1, MPI_BOTTOM, 1, type, next);
  }
}

TEST_F(BadInput, DefectRangeCheckCountsFetchAndOpsElement) {
  all_refused(MPI_ERR_RMA_RANGE, {kBytes}, region, start + kBytes - 7, 1, next);
}

TEST_F(BadInput, EmptySlice) {
  const Memory uneven(rank == last ? 8 : 0, group);
  if (size > 1) all_refused(MPI_ERR_RMA_RANGE, {0}, uneven.region, MPI_BOTTOM, 1, 0);
}

TEST_F(BadInput, RankOutOfRangeOrNotAMember) {
  for (const int proc : {-7, size}) all_refused(MPI_ERR_RANK, {proc}, region, start, 1, proc);
  refused("flush", MPI_ERR_RANK, {size}, [&] { return gmr_flush(region, size, 0); });
  Group half(rank % 2);
  MPI_Comm_set_errhandler(half.comm, MPI_ERRORS_RETURN);
  const Memory part(8, half);
  const int stranger = 1 - rank % 2;
  all_refused(MPI_ERR_RANK, {stranger}, part.region, part.at(0), 1, stranger);
  gmr_destroy(part.region, &half);
}

TEST_F(BadInput, NegativeCount) {
  all_refused(MPI_ERR_COUNT, {-13}, region, start, -13, next);
  typed_refused(MPI_ERR_COUNT, {-13}, region, 1, start, -13, MPI_LONG, next);
  typed_refused(MPI_ERR_COUNT, {-13}, region, -13, start, 1, MPI_LONG, next);
}

TEST_F(BadInput, OneNegativeSizeFailsCreateOnAll) {
  handled = MPI_SUCCESS;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(group.comm, handler);
  MPI_Errhandler_free(&handler);
  std::vector<void*> bases(size, this);
  gmr_t* made = region;
  expect_message("create", {-13},
                 [&] { made = gmr_create(rank == last ? -13 : 8, bases.data(), &group); });
  EXPECT_EQ(handled, MPI_ERR_SIZE);
  EXPECT_EQ(made, nullptr);
  EXPECT_EQ(std::count(bases.begin(), bases.end(), this), size);
  EXPECT_EQ(region->next, nullptr);
  EXPECT_NE(Memory(8, group).region, nullptr);
}

TEST_F(BadInput, CreateWithoutAGroupOrBases) {
  let_world_return();
  std::vector<void*> bases(size, this);
  expect_message("create", {}, [&] { gmr_create(8, bases.data(), nullptr); });
  expect_message("create", {}, [&] { gmr_create(8, nullptr, &group); });
  expect_message("create_on_mpi", {}, [&] { gmr_create_on_mpi(8, bases.data(), MPI_COMM_NULL); });
  expect_message("create_on_icc", {}, [&] { gmr_create_on_icc(8, bases.data(), iCC_g_COMM_NULL); });
  EXPECT_EQ(std::count(bases.begin(), bases.end(), this), size);
  EXPECT_EQ(region->next, nullptr);
}

TEST_F(BadInput, NullOrDestroyedRegion) {
  const Memory gone(8, group);
  gmr_destroy(gone.region, &group);
  Memory(8, group);  // It must not be mistaken for the last.
  let_world_return();
  for (gmr_t* bad : {gone.region, static_cast<gmr_t*>(nullptr)}) {
    all_refused(MPI_ERR_WIN, {}, bad, gone.at(next), 1, next);
    refused("flush", MPI_ERR_WIN, {}, [&] { return gmr_flush(bad, next, 0); });
    refused("flushall", MPI_ERR_WIN, {}, [&] { return gmr_flushall(bad, 0); });
    refused("sync", MPI_ERR_WIN, {}, [&] { return gmr_sync(bad); });
    refused("lockall", MPI_ERR_WIN, {}, [&] { return gmr_lockall(bad); });
    refused("unlockall", MPI_ERR_WIN, {}, [&] { return gmr_unlockall(bad); });
  }
  expect_message("destroy", {}, [&] { gmr_destroy(gone.region, &group); });
  EXPECT_NE(region->next, nullptr);
}

TEST_F(BadInput, WrongEpoch) {
  refused("lockall", MPI_ERR_RMA_SYNC, {}, [&] { return gmr_lockall(region); });
  ok(gmr_unlockall(region));
  refused("unlockall", MPI_ERR_RMA_SYNC, {}, [&] { return gmr_unlockall(region); });
  all_refused(MPI_ERR_RMA_SYNC, {}, region, start, 1, next);
  ok(gmr_lockall(region));
}

TEST_F(BadInput, SidesOfDifferentSizes) {
  typed_refused(MPI_ERR_TYPE, {24, 40}, region, 3, start, 5, MPI_LONG, next);
  typed_refused(MPI_ERR_TYPE, {24, 40}, region, 5, start, 3, MPI_LONG, next);
  refused("get_accumulate_typed", MPI_ERR_TYPE, {24, 40}, [&] {
    return gmr_get_accumulate_typed(region, local, 5, MPI_LONG, out, 3, MPI_LONG, start, 5,
                                    MPI_LONG, MPI_SUM, next);
  });
}

TEST_F(BadInput, UnsuitableType) {
  typed_refused(MPI_ERR_TYPE, {}, region, 1, start, 1, MPI_DATATYPE_NULL, next);
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {0, 8};
  const MPI_Datatype parts[] = {MPI_LONG, MPI_DOUBLE};
  MPI_Datatype mixed = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths, offsets, parts, &mixed);
  for (MPI_Datatype type : {kept(mixed), MPI_DATATYPE_NULL}) {
    refused("accumulate", MPI_ERR_TYPE, {},
            [&] { return gmr_accumulate(region, local, start, 1, type, next); });
  }
  refused("accumulate_typed", MPI_ERR_TYPE, {}, [&] {
    return gmr_accumulate_typed(region, local, 1, MPI_LONG, start, 1, MPI_DOUBLE, next);
  });
}

TEST_F(BadInput, UnsuitableOperator) {
  MPI_Op own = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, &own);
  const auto expect_refusal = [&](MPI_Op op, MPI_Datatype type) {
    refused("fetch_and_op", MPI_ERR_OP, {},
            [&] { return gmr_fetch_and_op(region, local, out, start, type, op, next); });
    refused("get_accumulate", MPI_ERR_OP, {},
            [&] { return gmr_get_accumulate(region, local, out, start, 2, type, op, next); });
  };
  expect_refusal(own, MPI_LONG);
  expect_refusal(MPI_OP_NULL, MPI_LONG);
  expect_refusal(MPI_BXOR, MPI_DOUBLE);
  expect_refusal(MPI_MAX, MPI_C_DOUBLE_COMPLEX);
  expect_refusal(MPI_MAXLOC, MPI_INT);
  expect_refusal(MPI_SUM, MPI_2INT);
  MPI_Op_free(&own);
}

TEST_F(BadInput, UnsignedMaximumIsRightOrRefused) {
  unsigned given = UINT_MAX;
  unsigned held = 0;
  const auto maximum = [&] {
    return gmr_fetch_and_op(region, &given, &held, start, MPI_UNSIGNED, MPI_MAX, next);
  };
  if (!orders_unsigned(region)) return refused("fetch_and_op", MPI_ERR_OP, {}, maximum);
  ok(maximum());
  memory.settle();
  EXPECT_EQ(std::exchange(*memory.at<unsigned>(rank), 0), UINT_MAX);
}

TEST_F(BadInput, ShortSumsAreRightOrRefused) {
  signed char zero = 0;
  const auto add = [&] { return gmr_accumulate(region, &zero, start, 1, MPI_SIGNED_CHAR, next); };
  if (!wraps_short_sums(region)) return refused("accumulate", MPI_ERR_OP, {}, add);
  ok(add());
  memory.settle();
}

TEST_F(BadInput, DestroyOfDifferentRegionsOrOverAnotherGroup) {
  if (size == 1) return;
  const Memory other(8, group);
  expect_message("destroy", {0, 1},
                 [&] { gmr_destroy(rank == 0 ? region : other.region, &group); });
  const Memory own(8, self);
  expect_message("destroy", {0}, [&] { gmr_destroy(own.region, &group); });
  EXPECT_EQ(region->next, other.region);
  EXPECT_EQ(other.region->next, own.region);
}

TEST_F(BadInput, NullLocalBuffer) {
  char* source = std::exchange(local, nullptr);
  all_refused(MPI_ERR_BUFFER, {}, region, start, 1, next);
  refused("fetch_and_op", MPI_ERR_BUFFER, {}, [&] {
    return gmr_fetch_and_op(region, source, nullptr, start, MPI_LONG, MPI_SUM, next);
  });
}

// fatal_test.sh runs this.
TEST_F(GmrTest, DISABLED_DefaultHandlerEndsTheJob) {
  const Memory memory(kBytes, world);
  std::vector<char> source(kBytes + 1);
  if (rank == 0) gmr_put(memory.region, source.data(), memory.at(last), kBytes + 1, last);
  barrier();
  ADD_FAILURE() << "the job went on";
}

}  // namespace
}  // namespace icc::test
