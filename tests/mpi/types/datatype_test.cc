// Packing and unpacking, against the host's.
#include "icc/mpi/types/datatype.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "icc/base/failure.h"
#include "icc/mpi/types/signature.h"
#include "icc/mpi/types/type_graph.h"
#include "icc/ops/repack.h"
#include "tests/mpi/types/random_type.h"
#include "tests/support/host.h"

namespace icc::core {
namespace {

using Bytes = std::vector<std::byte>;

class OpenDatatypes : public testing::Environment {
  void SetUp() override {
    MPI_Comm_dup(MPI_COMM_SELF, &quiet_);
    MPI_Comm_set_errhandler(quiet_, MPI_ERRORS_RETURN);
    open_datatypes(quiet_);
  }
  void TearDown() override { MPI_Comm_free(&quiet_); }

  MPI_Comm quiet_ = MPI_COMM_NULL;
};
const testing::Environment* const kOpen = testing::AddGlobalTestEnvironment(new OpenDatatypes);

template <typename T>
std::byte* bytes_of(T* address) {
  return reinterpret_cast<std::byte*>(address);
}

MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

// Three elements are moved in random pieces. The middle one is at offset zero.
void compare_with_host(MPI_Datatype handle, test::RandomTypes& random,
                       TypeStorage* storage = nullptr) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Aint span = 0;
  int size = 0;
  MPI_Type_size(handle, &size);
  MPI_Type_get_extent(handle, &lower, &extent);
  MPI_Type_get_true_extent(handle, &lower, &span);
  const HostType& type =
      storage != nullptr ? decoded_datatype(handle, storage) : host_type_of(handle);
  ASSERT_EQ(type.size, size);
  const MPI_Aint origin = std::abs(extent) - lower + 64;
  Bytes source(span + 2 * std::abs(extent) + 128);
  if (source.size() > 200000) return;
  for (std::byte& byte : source) byte = static_cast<std::byte>(random.between(1, 255));

  Bytes expected_packed(3L * size);
  Bytes expected_spread(source.size());
  int position = 0;
  MPI_Pack(displaced(source.data(), origin - extent), 3, handle, expected_packed.data(), 3 * size,
           &position, MPI_COMM_SELF);
  position = 0;
  MPI_Unpack(expected_packed.data(), 3 * size, &position,
             displaced(expected_spread.data(), origin - extent), 3, handle, MPI_COMM_SELF);

  Bytes spread(source.size());
  Bytes repacked(source.size());
  for (int done = 0, length = 0; done < 3 * size; done += length) {
    length = random.between(1, std::min(3 * size - done, random.between(0, 1) != 0 ? 9 : 3 * size));
    Bytes piece(length + 1);
    type.pack(displaced(source.data(), origin), done - size, length, piece.data());
    ASSERT_TRUE(std::equal(piece.begin(), piece.end() - 1, expected_packed.begin() + done));
    ASSERT_TRUE(piece.back() == std::byte{0});
    type.unpack(displaced(spread.data(), origin), done - size, length, piece.data());
    repack({displaced(repacked.data(), origin), &type}, done - size,
           {displaced(source.data(), origin), &type}, done - size, length);
  }
  ASSERT_TRUE(spread == expected_spread);
  ASSERT_TRUE(repacked == expected_spread);
  Bytes visited;
  for_each_run(type.map, [&](std::int64_t offset, std::int64_t bytes, int /*mark*/) {
    const std::byte* const run = displaced(source.data(), origin + offset);
    visited.insert(visited.end(), run, run + bytes);
  });
  ASSERT_TRUE(visited == Bytes(expected_packed.begin() + size, expected_packed.end() - size));
  if (type.is_packed) {
    const std::byte* first = type.memory_at(displaced(source.data(), origin)).base - size;
    ASSERT_TRUE(std::equal(expected_packed.begin(), expected_packed.end(), first));
  }
}

TEST(HostType, RandomTypesMoveLikeTheHosts) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    test::RandomTypes random(seed);
    compare_with_host(random.make(static_cast<int>(seed % 4)), random);
  }
}

TEST(HostType, RandomTypesInReusedStorageMoveLikeTheHosts) {
  TypeStorage storage;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    SCOPED_TRACE(seed);
    test::RandomTypes random(seed);
    compare_with_host(random.make(static_cast<int>(seed % 4)), random, &storage);
  }
}

TEST(HostType, RowsOfAnyTwoLengthsRepack) {
  constexpr int kBytes = 72000;
  std::vector<int> source(kBytes);
  std::iota(source.begin(), source.end(), 1);
  const std::array rows{8, 120, 240, 360, 1200, 4000, kBytes};
  for (const int from_row : rows) {
    for (const int to_row : rows) {
      MPI_Datatype from = MPI_DATATYPE_NULL;
      MPI_Datatype to = MPI_DATATYPE_NULL;
      MPI_Type_vector(kBytes / from_row, from_row, from_row + 3, MPI_BYTE, &from);
      MPI_Type_vector(kBytes / to_row, to_row, to_row + 5, MPI_BYTE, &to);
      MPI_Type_commit(&from);
      MPI_Type_commit(&to);
      std::vector<int> expected(kBytes);
      std::vector<int> result(kBytes);
      MPI_Sendrecv(source.data(), 1, from, 0, 0, expected.data(), 1, to, 0, 0, MPI_COMM_SELF,
                   MPI_STATUS_IGNORE);
      for (const Range part : {Range{0, 33333}, Range{33333, kBytes - 33333}}) {
        repack({result.data(), &host_type_of(to)}, part.offset,
               {source.data(), &host_type_of(from)}, part.offset, part.length);
      }
      EXPECT_TRUE(result == expected) << "from rows of " << from_row << " to " << to_row;
      MPI_Type_free(&from);
      MPI_Type_free(&to);
    }
  }
}

TEST(HostType, RandomListsMoveLikeTheHosts) {
  TypeStorage storage;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    test::RandomTypes random(seed);
    const int longest = std::array{1, 3, 20}[seed % 3];
    const int least_gap = random.between(0, 1);
    std::vector<int> lengths(random.between(1, 100), longest);
    std::vector<int> places;
    int end = -7;
    for (int& length : lengths) {
      if (seed % 2 == 0 && !places.empty()) length = random.between(0, longest);
      places.push_back(end + random.between(least_gap, 2));
      end = places.back() + length;
    }
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    if (seed % 2 == 0) {
      MPI_Type_indexed(std::ssize(places), lengths.data(), places.data(), random.make(0), &handle);
    } else {
      MPI_Type_create_indexed_block(std::ssize(places), longest, places.data(), random.make(0),
                                    &handle);
    }
    compare_with_host(committed(handle), random, &storage);
    MPI_Type_free(&handle);
  }
}

TEST(HostType, OnlyATypeThatLastsGetsAnAttribute) {
  TypeStorage storage;
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  int stored = 0;
  for (int call = 0; call < 200; ++call) {
    MPI_Type_vector(2 + call, 2, 5, MPI_INT, &handle);
    EXPECT_THROW(unnamed_datatype(handle, &storage), Failure);
    stored += storage.holds(unnamed_datatype(committed(handle), &storage)) ? 1 : 0;
    MPI_Type_free(&handle);
  }
  EXPECT_GE(stored, 198);
  MPI_Type_vector(2, 2, 5, MPI_INT, &handle);
  for (int call = 0; call < 200; ++call) unnamed_datatype(committed(handle), &storage);
  EXPECT_FALSE(storage.holds(unnamed_datatype(handle, &storage)));
  MPI_Type_free(&handle);
}

TEST(HostType, NegativeExtentRunsBackwards) {
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, -4, &handle);
  std::array values{1, 2, 3};
  std::array<int, 3> packed{};
  host_type_of(committed(handle)).pack(bytes_of(&values[2]), 0, 12, bytes_of(packed.data()));
  EXPECT_EQ(packed, (std::array{3, 2, 1}));
  MPI_Type_free(&handle);
}

TEST(HostType, PackedMeansInOrder) {
  for (const int first : {0, 1}) {
    const std::array places{5 + first, 6 - first};
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(2, 1, places.data(), MPI_INT, &handle);
    const HostType& type = host_type_of(committed(handle));
    EXPECT_EQ(type.is_packed, first == 0);
    EXPECT_EQ(type.first_byte, first == 0 ? 20 : 0);
    MPI_Type_free(&handle);
  }
}

TEST(HostType, EmptyTypeIsPacked) {
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(0, MPI_DOUBLE_INT, &handle);
  EXPECT_EQ(host_type_of(committed(handle)).size, 0);
  EXPECT_TRUE(host_type_of(handle).is_packed);
  MPI_Type_free(&handle);
}

TEST(HostType, SeeksInAHugeVector) {
  constexpr std::int64_t kCount = 1000000000;
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  MPI_Type_vector(kCount, 1, 2, MPI_DOUBLE, &handle);
  std::array values{1.0, 2.0, 3.0};
  std::array<double, 2> packed{};
  host_type_of(committed(handle))
      .pack(displaced(bytes_of(values.data()), -16 * (kCount - 2)), 8 * (kCount - 2), 16,
            bytes_of(packed.data()));
  EXPECT_EQ(packed, (std::array{1.0, 3.0}));
  MPI_Type_free(&handle);
}

TEST(HostType, RefusesNullAndUncommittedTypes) {
  EXPECT_THROW(host_type_of(MPI_DATATYPE_NULL), Failure);
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &handle);
  EXPECT_THROW(host_type_of(handle), Failure);
  EXPECT_EQ(host_type_of(committed(handle)).size, 8);
  MPI_Type_free(&handle);
}

TEST(HostType, OneCacheServesATypeBeforeAndAfterItsCommit) {
  MPI_Datatype handle = MPI_DATATYPE_NULL;
  MPI_Type_vector(2, 1, 2, MPI_INT, &handle);
  const HostType* const decoded = &decoded_datatype(handle);
  EXPECT_THROW(host_type_of(handle), Failure);
  EXPECT_EQ(&host_type_of(committed(handle)), decoded);
  MPI_Type_free(&handle);
}

#if MPI_VERSION >= 4
TEST(HostType, LargeCountConstructors) {
  const std::array<MPI_Count, 2> sizes{5, 7};
  const std::array<MPI_Count, 2> lengths{2, 3};
  const std::array<MPI_Count, 2> places{1, 4};
  const std::array<MPI_Count, 2> bytes{8, 40};
  const std::array<int, 2> ways{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
  const std::array<int, 2> blocks{2, MPI_DISTRIBUTE_DFLT_DARG};
  const std::array grid{2, 2};
  const std::array fields{MPI_INT, MPI_DOUBLE};
  std::array<MPI_Datatype, 5> handles{};
  MPI_Type_create_hvector_c(3, 2, 24, MPI_INT, &handles[0]);
  MPI_Type_indexed_c(2, lengths.data(), places.data(), MPI_INT, &handles[1]);
  MPI_Type_create_struct_c(2, lengths.data(), bytes.data(), fields.data(), &handles[2]);
  MPI_Type_create_subarray_c(2, sizes.data(), lengths.data(), places.data(), MPI_ORDER_C, MPI_INT,
                             &handles[3]);
  MPI_Type_create_darray_c(4, 1, 2, sizes.data(), ways.data(), blocks.data(), grid.data(),
                           MPI_ORDER_C, MPI_INT, &handles[4]);
  test::RandomTypes random(1);
  for (MPI_Datatype& handle : handles) {
    compare_with_host(committed(handle), random);
    MPI_Type_free(&handle);
  }
}
#endif

// It frees the first.
MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second, MPI_Aint second_at) {
  const std::array lengths = {1, 1};
  const std::array<MPI_Aint, 2> places = {0, second_at};
  const std::array types = {first, second};
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths.data(), places.data(), types.data(), &pair);
  if (find_named(first) == nullptr) MPI_Type_free(&first);
  return pair;
}

TEST(LargeDescriptions, ArraysNestToAnyDepth) {
  const test::NestedType type(MPI_INT, 30'000);
  EXPECT_TRUE(host_type_of(type.get()).is_packed);
  EXPECT_EQ(signature_of(type.get()).hash, signature_of(MPI_INT).hash);
}

TEST(LargeDescriptions, DeepListsPackInAnyPieces) {
  constexpr int kLevels = 300;
  MPI_Datatype type = MPI_INT;
  for (int level = 1; level <= kLevels; ++level) type = pair_of(type, MPI_INT, 8L * level);
  const HostType& deep = host_type_of(committed(type));
  std::vector<int> spread(2 * (2 * kLevels + 1));
  std::iota(spread.begin(), spread.end(), 0);
  Bytes expected(2 * deep.size);
  int position = 0;
  MPI_Pack(spread.data(), 2, type, expected.data(), 2 * deep.size, &position, MPI_COMM_SELF);
  Bytes packed(expected.size());
  std::vector<int> back(spread.size(), -1);
  for (std::int64_t at = 0; at < std::ssize(packed); at += 37) {
    const std::int64_t length = std::min<std::int64_t>(37, std::ssize(packed) - at);
    deep.pack(bytes_of(spread.data()), at, length, &packed[at]);
    deep.unpack(bytes_of(back.data()), at, length, &packed[at]);
  }
  EXPECT_EQ(packed, expected);
  for (int index = 0; index < std::ssize(back); ++index)
    ASSERT_EQ(back[index], index % (2 * kLevels + 1) % 2 == 0 ? index : -1);
  MPI_Type_free(&type);
}

// There are 2^22 paths through it.
TEST(LargeDescriptions, APartThatIsNamedTwiceIsDecodedOnce) {
  MPI_Datatype type = MPI_CHAR;
  for (int level = 0; level < 22; ++level) type = pair_of(type, type, 1L << level);
  int decoded = 0;
  mpi::fold_type<int>(type, [&](const auto&, const auto&) { return ++decoded; });
  EXPECT_EQ(decoded, 23);
  MPI_Type_free(&type);
}

TEST(LargeDescriptions, AlternatingPartsShareTheirBlocks) {
  constexpr int kBlocks = 500;
  constexpr int kEntries = 1000;
  std::array<MPI_Datatype, 2> parts{};
  std::vector<int> places(kBlocks);
  for (int part = 0; part < 2; ++part) {
    for (int block = 0; block < kBlocks; ++block) places[block] = 4 * block + (block % 3 == part);
    MPI_Type_create_indexed_block(kBlocks, 1, places.data(), MPI_CHAR, &parts[part]);
  }
  const std::vector<int> lengths(kEntries, 1);
  std::vector<MPI_Aint> starts;
  std::vector<MPI_Datatype> types;
  for (int entry = 0; entry < kEntries; ++entry) {
    starts.push_back(4L * kBlocks * entry);
    types.push_back(parts[entry % 2]);
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(kEntries, lengths.data(), starts.data(), types.data(), &type);
  committed(type);
  const auto heap = [] {
    return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const std::int64_t before = heap();
  EXPECT_EQ(host_type_of(type).size, kBlocks * kEntries);
  EXPECT_LT(heap() - before, 256 * (2 * kBlocks + kEntries));
  for (MPI_Datatype each : {type, parts[0], parts[1]}) MPI_Type_free(&each);
}

}  // namespace
}  // namespace icc::core
