// The registries and the stores, in a process that never starts MPI.
#define AMPI_FORTRANCOMPATIBLE
#include <ampi/registries.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <type_traits>
#include <vector>

namespace icc::test {
namespace {

// Handles are integers in some MPIs and pointers in others.
template <typename Handle>
Handle fake(std::intptr_t number) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<Handle>(number + 1);
  } else {
    return static_cast<Handle>(number + 1);
  }
}

class Tables : public testing::Test {
 protected:
  // The count, the first block's offset, the last block's offset, and its length.
  using Actives = std::array<MPI_Aint, 4>;

  Tables() {
    AMPI_ADOUBLE = new_type();
    AMPI_AFLOAT = new_type();
    AMPI_ADOUBLE_PRECISION = new_type();
    AMPI_AREAL = new_type();
  }

  ~Tables() override {
    releaseDTypeData();
    releaseUOpData();
  }

  MPI_Datatype new_type() { return fake<MPI_Datatype>(types_++); }

  MPI_Datatype add(std::vector<int> lengths, std::vector<MPI_Aint> offsets,
                   std::vector<MPI_Datatype> types, MPI_Aint extent) {
    MPI_Datatype type = new_type();
    addDTypeData(getDTypeData(), static_cast<int>(types.size()), lengths.data(), offsets.data(),
                 types.data(), 0, extent, lengths.data(), offsets.data(), types.data(), extent,
                 &type, &type);
    return type;
  }

  static Actives actives(MPI_Datatype type) {
    const derivedTypeData& table = *getDTypeData();
    const int row = derivedTypeIdx(type);
    if (!isDerivedType(row)) return {-1, -1, -1, -1};
    return {table.num_actives[row], table.first_active_blocks[row], table.last_active_blocks[row],
            table.last_active_block_lengths[row]};
  }

 private:
  int types_ = 0;
};

TEST_F(Tables, KeepCopiesOfEveryArgumentAsTheyGrow) {
  constexpr int kTypes = 100;
  derivedTypeData& table = *getDTypeData();
  for (int i = 0; i < kTypes; ++i) {
    int lengths[] = {1, i}, packed_lengths[] = {1, i + 1};
    MPI_Aint offsets[] = {0, i + 2}, packed_offsets[] = {0, i + 3};
    MPI_Datatype types[] = {MPI_INT, AMPI_AFLOAT}, packed_types[] = {MPI_INT, MPI_FLOAT};
    MPI_Datatype type = fake<MPI_Datatype>(1000 + i), packed = fake<MPI_Datatype>(2000 + i);
    addDTypeData(&table, 2, lengths, offsets, types, i + 4, i + 5, packed_lengths, packed_offsets,
                 packed_types, i + 6, &type, &packed);
  }
  ASSERT_EQ(table.size, kTypes);
  EXPECT_GE(table.preAlloc, kTypes);
  for (int i = 0; i < kTypes; ++i) {
    EXPECT_EQ(derivedTypeIdx(fake<MPI_Datatype>(1000 + i)), i);
    using Numbers = std::array<MPI_Aint, 8>;
    EXPECT_EQ((Numbers{table.counts[i], table.arrays_of_blocklengths[i][1],
                       table.arrays_of_p_blocklengths[i][1], table.arrays_of_displacements[i][1],
                       table.arrays_of_p_displacements[i][1], table.lbs[i], table.extents[i],
                       table.p_extents[i]}),
              (Numbers{2, i, i + 1, i + 2, i + 3, i + 4, i + 5, i + 6}));
    EXPECT_EQ(table.arrays_of_types[i][1], AMPI_AFLOAT);
    EXPECT_EQ(table.arrays_of_p_types[i][1], MPI_FLOAT);
    EXPECT_EQ(table.packed_types[i], fake<MPI_Datatype>(2000 + i));
  }
}

TEST_F(Tables, FindActiveFieldsThroughNestedTypes) {
  const MPI_Datatype passive = add({2}, {0}, {MPI_INT}, 8);
  EXPECT_EQ(actives(passive), (Actives{0, 0, 0, 0}));
  const MPI_Datatype inner = add({1, 2, 3}, {0, 8, 40}, {MPI_INT, AMPI_ADOUBLE, AMPI_AFLOAT}, 100);
  EXPECT_EQ(actives(inner), (Actives{5, 8, 40, 3}));
  const MPI_Datatype middle =
      add({1, 0, 4, 1, 0}, {0, 8, 16, 416, 424}, {passive, inner, inner, passive, AMPI_AREAL}, 500);
  EXPECT_EQ(actives(middle), (Actives{20, 24, 356, 3}));
  EXPECT_EQ(actives(add({2}, {1000}, {middle}, 2000)), (Actives{40, 1024, 1856, 3}));
  EXPECT_EQ(actives(add({}, {}, {}, 0)), (Actives{0, 0, 0, 0}));
}

TEST_F(Tables, KnowTheFortranTypesButNotAnUnsetOne) {
  EXPECT_EQ(actives(add({1, 2}, {4, 20}, {AMPI_ADOUBLE_PRECISION, AMPI_AREAL}, 52)),
            (Actives{3, 4, 20, 2}));
  AMPI_AREAL = MPI_DATATYPE_NULL;
  EXPECT_EQ(actives(add({1}, {4}, {MPI_DATATYPE_NULL}, 8)), (Actives{0, 0, 0, 0}));
}

void some_operator(void* /*in*/, void* /*inout*/, int* /*count*/, MPI_Datatype* /*type*/) {}

TEST_F(Tables, AnswerWithTheNewestEntryForAReusedHandle) {
  for (int i = 0; i < 40; ++i) {
    MPI_Op op = fake<MPI_Op>(i % 20);
    addUOpData(getUOpData(), &op, some_operator, i % 2);
    EXPECT_EQ(userDefinedOpIdx(op), i);
  }
  EXPECT_EQ(getUOpData()->size, 40);
  EXPECT_EQ(getUOpData()->functions[3], some_operator);
  EXPECT_EQ(getUOpData()->commutes[3], 1);
  EXPECT_EQ(getUOpData()->commutes[4], 0);
  EXPECT_TRUE(isUserDefinedOp(0));
  EXPECT_FALSE(isUserDefinedOp(userDefinedOpIdx(MPI_SUM)));
}

TEST_F(Tables, StartAfreshOnceReleased) {
  const MPI_Datatype type = add({1}, {0}, {AMPI_ADOUBLE}, 16);
  MPI_Op op = fake<MPI_Op>(0);
  addUOpData(getUOpData(), &op, some_operator, 1);
  for (int repeat = 0; repeat < 2; ++repeat) {
    releaseDTypeData();
    releaseUOpData();
  }
  EXPECT_EQ(derivedTypeIdx(type), -1);
  EXPECT_EQ(userDefinedOpIdx(op), -1);
  EXPECT_EQ(derivedTypeIdx(add({1}, {0}, {AMPI_ADOUBLE}, 16)), 0);
}

TEST_F(Tables, DieOfBadArguments) {
  EXPECT_DEATH(add({-1}, {0}, {MPI_INT}, 4), "addDTypeData: a block's length is -1");
  EXPECT_DEATH(add({}, {0}, {MPI_INT}, 4), "addDTypeData: an array of block lengths is null");
  const MPI_Datatype large = add({1 << 16}, {0}, {AMPI_AFLOAT}, 1 << 20);
  EXPECT_DEATH(add({1 << 15}, {0}, {large}, 0), "addDTypeData: .* 2147483647 active elements");
  EXPECT_DEATH(addUOpData(getUOpData(), nullptr, some_operator, 0), "addUOpData: op is null");
}

// A request's tag tells it from the others.
struct Keys {
  int plain, traced, tag;
};

void put(Keys keys) {
  AMPI_Request_S request{};
  request.plainRequest = fake<MPI_Request>(keys.plain);
  request.tracedRequest = fake<MPI_Request>(keys.traced);
  request.tag = keys.tag;
  BK_AMPI_put_AMPI_Request(&request);
}

int fetch(decltype(BK_AMPI_get_AMPI_Request) call, int key, bool traced) {
  MPI_Request handle = fake<MPI_Request>(key);
  AMPI_Request_S request{};
  call(&handle, &request, traced);
  return request.tag;
}

TEST(Requests, AgreeWithASearchOfAList) {
  std::mt19937 random(1);
  std::vector<Keys> stored;
  for (int step = 0; step < 5000 || !stored.empty(); ++step) {
    if (step < 5000 && (stored.empty() || random() % 5 < 3)) {
      stored.push_back({static_cast<int>(random() % 7), static_cast<int>(random() % 7), step});
      put(stored.back());
      continue;
    }
    const bool traced = random() % 2 == 0;
    const auto key_of = traced ? &Keys::traced : &Keys::plain;
    const int key = stored[random() % stored.size()].*key_of;
    const auto oldest = std::ranges::find(stored, key, key_of);
    ASSERT_EQ(fetch(BK_AMPI_read_AMPI_Request, key, traced), oldest->tag);
    ASSERT_EQ(fetch(BK_AMPI_get_AMPI_Request, key, traced), oldest->tag);
    stored.erase(oldest);
  }
}

TEST(Requests, LeaveInAnyOrderWhileManyShareTheOtherKey) {
  std::vector<int> order(100'000);
  for (const bool traced : {false, true}) {
    for (int i = 0; i < std::ssize(order); ++i) {
      put({traced ? 0 : i, traced ? i : 0, i});
      order[i] = i;
    }
    std::ranges::shuffle(order, std::mt19937(2));
    for (const int i : order) ASSERT_EQ(fetch(BK_AMPI_get_AMPI_Request, i, traced), i);
  }
}

TEST(Requests, LeaveOldestFirstWhenAllKeysAreEqual) {
  for (int i = 0; i < 100'000; ++i) put({0, 0, i});
  for (int i = 0; i < 100'000; ++i) ASSERT_EQ(fetch(BK_AMPI_get_AMPI_Request, 0, i % 2 == 0), i);
}

TEST(Requests, DieOfMissingKeys) {
  put({1, 2, 3});
  EXPECT_DEATH(fetch(BK_AMPI_read_AMPI_Request, 2, false),
               "BK_AMPI_read_AMPI_Request: unknown request.*plainRequest");
  EXPECT_EQ(fetch(BK_AMPI_get_AMPI_Request, 1, false), 3);
  EXPECT_DEATH(fetch(BK_AMPI_get_AMPI_Request, 2, true),
               "BK_AMPI_get_AMPI_Request: unknown request.*tracedRequest");
}

TEST(Windows, AreFoundByAddressUntilTaken) {
  std::vector<MPI_Win> handles(100'000, MPI_WIN_NULL);
  std::vector<MPI_Win*> addresses(handles.size());
  AMPI_Win window{};
  for (int i = 0; i < std::ssize(handles); ++i) {
    addresses[i] = &handles[i];
    window.plainWindow = &addresses[i];
    window.size = i;
    BK_AMPI_put_AMPI_Win(&window);
  }
  for (int i = static_cast<int>(handles.size()) - 1; i >= 0; --i) {
    for (const auto call : {BK_AMPI_read_AMPI_Win, BK_AMPI_get_AMPI_Win}) {
      window = {};
      call(&handles[i], &window);
      ASSERT_EQ(window.size, i);
    }
  }
  EXPECT_DEATH(BK_AMPI_get_AMPI_Win(addresses[0], &window), "BK_AMPI_get_AMPI_Win: unknown window");
  window = {};
  EXPECT_DEATH(BK_AMPI_put_AMPI_Win(&window), "BK_AMPI_put_AMPI_Win: plainWindow is null");
}

}  // namespace
}  // namespace icc::test
