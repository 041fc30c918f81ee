// Transfers against a serial model, and under contention.
#include <algorithm>
#include <deque>

#include "tests/gmr/fixture.h"
#include "tests/gmr/model.h"

namespace icc::test {
namespace {

using Bytes = std::vector<char>;

enum class Call { kPut, kGet, kAccumulate, kGetAccumulate, kFetchAndOp };

// Each origin has a lane of every slice to itself, so its own order of calls decides the contents.
class Trial {
 public:
  Trial(const Element& element, Shape largest, int seed, ARMCI_Group& world)
      : random(seed * 100 + world.rank),
        element_(element),
        lane_bytes_(largest.reach() * element.extent),
        memory_(lane_bytes_ * world.size, world),
        model_(lane_bytes_ * world.size) {}

  void transfer(Call call, bool typed, Shape shape, MPI_Op op) {
    if (call == Call::kFetchAndOp) typed = false, shape = {1, 1, 1};
    if (call == Call::kPut) op = MPI_REPLACE;
    if (call == Call::kGet) op = MPI_NO_OP;
    if (call == Call::kAccumulate) op = MPI_SUM;
    const auto layout = [&] {
      return Layout(static_cast<Kind>(typed ? random.between(0, 4) : 0), shape, element_, random);
    };
    Layout from = layout(), into = layout(), far = layout();
    Pending& pending = pending_.emplace_back();
    pending.source.resize(from.highest - from.lowest + element_.extent);
    pending.result.resize(into.highest - into.lowest + element_.extent, 1);
    pending.expected = pending.result;
    pending.facts = {steps_++, static_cast<int>(call), typed, shape.elements(), op_number(op)};

    const int proc = random.between(0, world_size() - 1);
    const long slack = (lane_bytes_ - (far.highest - far.lowest)) / element_.extent - 1;
    const long in_lane = random.between(0, static_cast<int>(slack)) * element_.extent - far.lowest;
    const long in_slice = world_rank() * lane_bytes_ + in_lane;
    char* source = pending.source.data() - from.lowest;
    char* expected = pending.expected.data() - into.lowest;
    char* held = model_.data() + proc * lane_bytes_ + in_lane;
    const bool fetches = call != Call::kPut && call != Call::kAccumulate;
    for (int i = 0, elements = shape.elements(); i < elements; ++i) {
      element_.draw(random, source + from.places[i]);
      if (fetches) std::memcpy(expected + into.places[i], held + far.places[i], element_.extent);
      element_.combine(op, held + far.places[i], source + from.places[i]);
    }

    const auto address = [&](Layout& side, char* pointer, MPI_Aint from_bottom) -> void* {
      return typed && random.between(0, 3) == 0 ? side.from_bottom(from_bottom) : pointer;
    };
    char* result = pending.result.data() - into.lowest;
    void* src = address(from, source, reinterpret_cast<MPI_Aint>(source));
    void* out = address(into, result, reinterpret_cast<MPI_Aint>(result));
    void* dst = address(far, memory_.at(proc) + in_slice, in_slice);
    ok(typed ? start_typed(call, src, from, out, into, dst, far, op, proc)
             : start_plain(call, src, out, dst, shape.elements(), op, proc));
  }

  // Checks the results so far, and spoils the sources.
  void flush() {
    const int local_only = random.between(0, 1);
    if (random.between(0, 1) == 0) {
      ok(gmr_flushall(memory_.region, local_only));
    } else {
      for (int proc = 0; proc < world_size(); ++proc) {
        ok(gmr_flush(memory_.region, proc, local_only));
      }
    }
    for (Pending& pending : pending_) {
      ASSERT_EQ(first_difference(pending.result.data(), pending.expected), -1)
          << "step, call, typed, elements, operator: " << testing::PrintToString(pending.facts);
      std::memset(pending.source.data(), 0x55, pending.source.size());
    }
    pending_.clear();
  }

  // Each owner compares its slice, by plain loads, with the origins' models.
  void finish() {
    flush();
    memory_.settle();
    Bytes expected(model_.size());
    const int bytes = static_cast<int>(lane_bytes_);
    MPI_Alltoall(model_.data(), bytes, MPI_BYTE, expected.data(), bytes, MPI_BYTE, MPI_COMM_WORLD);
    EXPECT_EQ(first_difference(memory_.at(world_rank()), expected), -1);
    gmr_destroy(memory_.region, nullptr);
  }

  Random random;

 private:
  struct Pending {
    Bytes source, result, expected;
    std::vector<long> facts;
  };

  long op_number(MPI_Op op) const {
    return std::find(element_.ops.begin(), element_.ops.end(), op) - element_.ops.begin();
  }

  long first_difference(const char* actual, const Bytes& expected) const {
    if (std::memcmp(actual, expected.data(), expected.size()) == 0) return -1;
    for (long at = 0; at < std::ssize(expected); at += element_.extent) {
      if (!element_.equal(actual + at, &expected[at])) return at;
    }
    return -1;
  }

  int start_plain(Call call, void* src, void* out, void* dst, int count, MPI_Op op, int proc) {
    gmr_t* region = memory_.region;
    const int bytes = static_cast<int>(count * element_.extent);
    if (call == Call::kPut) return gmr_put(region, src, dst, bytes, proc);
    if (call == Call::kGet) return gmr_get(region, dst, out, bytes, proc);
    MPI_Datatype type = element_.type;
    if (call == Call::kAccumulate) return gmr_accumulate(region, src, dst, count, type, proc);
    if (call == Call::kFetchAndOp) return gmr_fetch_and_op(region, src, out, dst, type, op, proc);
    return gmr_get_accumulate(region, src, out, dst, count, type, op, proc);
  }

  int start_typed(Call call, void* src, const Layout& from, void* out, const Layout& into,
                  void* dst, const Layout& far, MPI_Op op, int proc) {
    gmr_t* region = memory_.region;
    if (call == Call::kGet) {
      return gmr_get_typed(region, dst, far.count, far.type, out, into.count, into.type, proc);
    }
    if (call == Call::kGetAccumulate) {
      return gmr_get_accumulate_typed(region, src, from.count, from.type, out, into.count,
                                      into.type, dst, far.count, far.type, op, proc);
    }
    return (call == Call::kPut ? gmr_put_typed : gmr_accumulate_typed)(
        region, src, from.count, from.type, dst, far.count, far.type, proc);
  }

  const Element& element_;
  long lane_bytes_;
  Memory memory_;
  Bytes model_;  // This origin's lane on each target.
  std::deque<Pending> pending_;
  long steps_ = 0;
};

std::vector<Element> all_elements(const gmr_t* region) {
  const std::vector<MPI_Op> real = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  const std::vector<MPI_Op> whole = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_LAND,
                                     MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};
  std::vector<MPI_Op> natural = whole;
  if (!orders_unsigned(region)) natural.erase(natural.begin() + 2, natural.begin() + 4);
  const auto when_short = [&](std::vector<MPI_Op> ops) {
    if (!wraps_short_sums(region)) std::erase(ops, MPI_SUM);
    return ops;
  };
  return {element<signed char>(MPI_SIGNED_CHAR, when_short(whole)),
          element<short>(MPI_SHORT, when_short(whole)),
          element<int>(MPI_INT, whole),
          element<long>(MPI_LONG, whole),
          element<unsigned char>(MPI_UINT8_T, when_short(natural)),
          element<unsigned short>(MPI_UNSIGNED_SHORT, when_short(natural)),
          element<unsigned>(MPI_UNSIGNED, natural),
          element<unsigned long>(MPI_UINT64_T, natural),
          element<unsigned char>(MPI_BYTE, {MPI_BAND, MPI_BOR, MPI_BXOR}),
          element<bool>(MPI_C_BOOL, {MPI_LAND, MPI_LOR, MPI_LXOR}),
          element<float>(MPI_FLOAT, real),
          element<double>(MPI_DOUBLE, real),
          element<long double>(MPI_LONG_DOUBLE, real),
          element<std::complex<float>>(MPI_C_FLOAT_COMPLEX, {MPI_SUM, MPI_PROD}),
          element<std::complex<double>>(MPI_C_DOUBLE_COMPLEX, {MPI_SUM, MPI_PROD}),
          element<Located<int>>(MPI_2INT, {MPI_MINLOC, MPI_MAXLOC}),
          element<Located<double>>(MPI_DOUBLE_INT, {MPI_MINLOC, MPI_MAXLOC})};
}

// --gtest_random_seed gives other trials.
using Transfers = GmrTest;

TEST_F(Transfers, RandomOnesMatchTheModel) {
  constexpr Shape kLargest{3, 4, 6};
  int seed = 100 * GTEST_FLAG_GET(random_seed);
  for (const Element& each : all_elements(Memory(8, world).region)) {
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Type_get_name(each.type, name, &length);
    SCOPED_TRACE(name);
    Trial trial(each, kLargest, ++seed, world);
    Random& random = trial.random;
    for (size_t step = 0; step < 120; ++step) {
      auto call = static_cast<Call>(random.between(0, 4));
      if (call == Call::kAccumulate && each.ops[0] != MPI_SUM) call = Call::kGetAccumulate;
      const Shape shape{random.between(0, 9) == 0 ? 0 : random.between(1, kLargest.count),
                        random.between(1, kLargest.blocks), random.between(1, kLargest.length)};
      trial.transfer(call, random.between(0, 2) != 0, shape, each.ops[step % each.ops.size()]);
      if (random.between(0, 29) == 0) trial.flush();
    }
    trial.finish();
  }
}

TEST_F(Transfers, LongAndShortOnesStayInOrder) {
  constexpr Shape kLargest{1, 8, 16411};  // Over 1 MiB.
  const Element longs = element<long>(MPI_LONG, {MPI_SUM});
  Trial trial(longs, kLargest, GTEST_FLAG_GET(random_seed), world);
  int turn = 0;
  for (const bool typed : {false, true}) {
    for (const Call call : {Call::kPut, Call::kAccumulate, Call::kGetAccumulate, Call::kGet}) {
      if (turn++ % size == rank) trial.transfer(call, typed, kLargest, MPI_SUM);
      for (const int length : {1, 70, 1100}) {
        trial.transfer(static_cast<Call>(trial.random.between(0, 3)), typed, {1, 4, length},
                       MPI_SUM);
      }
    }
  }
  trial.finish();
}

TEST_F(Transfers, PutAndGetTakeMixedStructs) {
  struct Record {
    char tag;
    double weight;
    short rest;
  };
  const int lengths[] = {1, 1};
  const MPI_Aint offsets[] = {offsetof(Record, tag), offsetof(Record, weight)};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_DOUBLE};
  MPI_Datatype fields = MPI_DATATYPE_NULL;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths, offsets, types, &fields);
  MPI_Type_create_resized(fields, 0, sizeof(Record), &type);
  MPI_Type_commit(&type);

  const Memory memory(2 * sizeof(Record), world);
  Record sent[] = {{'a', 1.5, 7}, {'b', 2.5 + rank, 7}};
  Record back[] = {{0, 0, 9}, {0, 0, 9}};
  ok(gmr_put_typed(memory.region, sent, 2, type, memory.at(next), 2, type, next));
  ok(gmr_get_typed(memory.region, memory.at(next), 2, type, back, 2, type, next));
  MPI_Type_free(&type);
  MPI_Type_free(&fields);
  memory.settle();
  const Record& held = memory.at<Record>(rank)[1];
  EXPECT_TRUE(held.tag == 'b' && held.weight == 2.5 + previous && held.rest == 0);
  EXPECT_TRUE(back[1].tag == 'b' && back[1].weight == 2.5 + rank && back[1].rest == 9);
}

TEST_F(Transfers, NoOpNeedsNoSource) {
  const Memory memory(8, world);
  *memory.at<long>(rank) = 5 + rank;
  memory.settle();
  std::vector<long> seen(3);
  char* dst = memory.at(next);
  ok(gmr_fetch_and_op(memory.region, nullptr, &seen[0], dst, MPI_LONG, MPI_NO_OP, next));
  ok(gmr_get_accumulate(memory.region, nullptr, &seen[1], dst, 1, MPI_LONG, MPI_NO_OP, next));
  ok(gmr_get_accumulate_typed(memory.region, nullptr, 0, MPI_DATATYPE_NULL, &seen[2], 1, MPI_LONG,
                              dst, 1, MPI_LONG, MPI_NO_OP, next));
  ok(gmr_flush(memory.region, next, 1));
  EXPECT_EQ(seen, std::vector<long>(3, 5 + next));
}

class Contention : public GmrTest {
 protected:
  // Each thread of each rank draws tickets from one counter, by both calls that can.
  void expect_each_ticket_once(int threads, int draws) {
    const Memory memory(rank == last ? 8 : 0, world);
    const int total = size * threads * draws;
    std::vector<long> tickets(threads * draws, -1);
    const auto draw = [&](long* ticket) {
      long one = 1;
      char* counter = memory.at(last);
      for (int i = 0; i < draws; ++i, ++ticket) {
        gmr_t* region = gmr_lookup(counter, last);
        ok(i % 3 != 0
               ? gmr_fetch_and_op(region, &one, ticket, counter, MPI_LONG, MPI_SUM, last)
               : gmr_get_accumulate(region, &one, ticket, counter, 1, MPI_LONG, MPI_SUM, last));
        if (i % 100 == 0) ok(gmr_flush(region, last, 1));
      }
      ok(gmr_flush(memory.region, last, 0));
    };
    std::vector<std::thread> others;
    for (int i = 1; i < threads; ++i) others.emplace_back(draw, &tickets[i * draws]);
    draw(tickets.data());
    for (std::thread& other : others) other.join();
    memory.settle();
    EXPECT_EQ(rank == last ? *memory.at<long>(last) : total, total);

    std::vector<int> holders(total);
    for (const long ticket : tickets) ++holders.at(ticket);
    MPI_Allreduce(MPI_IN_PLACE, holders.data(), total, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(std::count(holders.begin(), holders.end(), 1), total);
  }
};

TEST_F(Contention, CounterHandsOutEachTicketOnce) { expect_each_ticket_once(1, 3000); }

TEST_F(Contention, ThreadsShareTheCounter) { expect_each_ticket_once(3, 600); }

TEST_F(Contention, LongAndShortAccumulatesLoseNothing) {
  constexpr int kLength = 40000;
  constexpr int kRounds = 30;
  const Memory memory(rank == 0 ? kLength * sizeof(double) : 0, world);
  double* sums = memory.at<double>(0);
  std::vector<double> terms(kLength, rank + 1);
  std::vector<double> before(kRounds);
  MPI_Datatype evens = MPI_DATATYPE_NULL;
  MPI_Type_vector(kLength / 8, 4, 8, MPI_DOUBLE, &evens);
  MPI_Type_commit(&evens);
  for (int round = 0; round < kRounds; ++round) {
    ok(gmr_accumulate(memory.region, terms.data(), sums, kLength, MPI_DOUBLE, 0));
    ok(gmr_fetch_and_op(memory.region, terms.data(), &before[round], sums, MPI_DOUBLE, MPI_SUM, 0));
    ok(gmr_accumulate_typed(memory.region, terms.data(), kLength / 2, MPI_DOUBLE, sums, 1, evens,
                            0));
  }
  MPI_Type_free(&evens);
  memory.settle();
  const int once = kRounds * size * (size + 1) / 2;
  for (int i = 0; rank == 0 && i < kLength; ++i) {
    ASSERT_EQ(sums[i], once * (1 + (i % 8 < 4) + (i == 0))) << "element " << i;
  }
}

TEST_F(Contention, RacingPutsAndGetsTearNoElement) {
  constexpr int kLength = 600;
  constexpr std::uint64_t kEveryByte = 0x0101010101010101;
  const Memory memory(rank == 0 ? 8 * kLength + 4 : 0, world);
  // The processor keeps aligned words whole by itself. Only a lock does so across cache lines.
  const bool is_direct = shares_memory(memory.region);
  char* words = memory.at(0) + (is_direct ? 4 : 0);
  std::vector<std::uint64_t> sent(kLength);
  std::vector<std::uint64_t> seen(kLength);
  int torn = 0;
  for (int round = 0; round < (is_direct ? 4000 : 100); ++round) {
    const int length = round % 2 == 0 ? kLength : 1 + round % 7;
    std::memset(sent.data(), round * size + rank, 8 * length);
    ok(gmr_put(memory.region, sent.data(), words, 8 * length, 0));
    ok(gmr_get(memory.region, words, seen.data(), 8 * kLength, 0));
    ok(gmr_flush(memory.region, 0, 1));
    const std::uint64_t* word = seen.data();
    for (int i = 0; i < kLength; ++i) torn += word[i] != (word[i] & 0xff) * kEveryByte;
  }
  EXPECT_EQ(torn, 0);
}

}  // namespace
}  // namespace icc::test
