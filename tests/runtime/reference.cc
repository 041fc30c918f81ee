#include "tests/runtime/reference.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "icc/ops/builtin.h"
#include "icc/schedule/checker/contract.h"

namespace icc::core {
namespace {

using Word = std::uint64_t;
constexpr std::int64_t kSize = sizeof(Word);
constexpr Word kUntouched = 0xdeadbeefdeadbeef;

// The halves of an element are a and b of the map x -> ax + b. Composing these does not commute.
Word compose(Word first, Word second) {
  const auto a = static_cast<std::uint32_t>(second >> 32);
  const std::uint32_t scale = a * static_cast<std::uint32_t>(first >> 32);
  const std::uint32_t shift =
      a * static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(second);
  return Word{scale} << 32 | shift;
}

void compose_all(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
                 const void* /*context*/) {
  for (std::int64_t at = 0; at < count * kSize; at += kSize) {
    Word first = 0;
    Word second = 0;
    std::memcpy(&first, left + at, kSize);
    std::memcpy(&second, right + at, kSize);
    const Word result = compose(first, second);
    std::memcpy(out + at, &result, kSize);
  }
}

Word contribution(int rank, std::int64_t index, unsigned seed) {
  const Word value = (index * 1000003 + rank * 7919L + seed + 1) * 0x9e3779b97f4a7c15;
  return (value ^ value >> 31) | Word{1} << 32;
}

void cover(std::vector<Word>& buffer, Range range) {
  if (range.length == 0) return;
  buffer.resize(std::max<std::size_t>(buffer.size(), range.end() / kSize + 1), kUntouched);
}

}  // namespace

std::unique_ptr<World> world_with(Variables variables) {
  for (const auto& [name, value] : variables) setenv(name, value.c_str(), 1);
  auto world = std::make_unique<World>();
  for (const auto& [name, value] : variables) unsetenv(name);
  return world;
}

std::string run_and_compare(Communicator& comm, const Scenario& scenario) {
  const Calls calls(scenario);
  const Shape& shape = calls.shapes()[comm.rank()];
  const Contract contract = contract_for(comm.rank(), calls.shapes());
  std::vector<Word> input;
  std::vector<Word> output;
  std::vector<Word>& source = contract.supplied_in == Buffer::input ? input : output;
  for (const Range range : contract.supplied) {
    cover(source, range);
    for (std::int64_t index = range.offset / kSize; index < range.end() / kSize; ++index) {
      source[index] = contribution(comm.rank(), index, scenario.seed);
    }
  }
  for (const Promise& promise : contract.promises) cover(output, promise.output);

  const std::vector<Word> original_input = input;
  std::vector<Word> expected = output;
  for (const Promise& promise : contract.promises) {
    for (std::int64_t index = 0; index < promise.output.length / kSize; ++index) {
      const std::int64_t origin = promise.origin / kSize + index;
      Word result = contribution(promise.first, origin, scenario.seed);
      for (int rank = promise.first + 1; rank <= promise.last; ++rank) {
        const Word next = contribution(rank, origin, scenario.seed);
        result = scenario.commutative ? result + next : compose(result, next);
      }
      expected[promise.output.offset / kSize + index] = result;
    }
  }

  comm.run(scenario.collective, [&](Call& call) {
    call = {shape, input.data(), output.data()};
    if (!reduces(scenario.collective)) return;
    call.reduction = scenario.commutative ? *builtin_reduction(Element::uint64, Operator::sum)
                                          : Reduction{compose_all, nullptr, kSize, false};
  });

  const auto wrong = std::ranges::mismatch(expected, output).in1;
  const std::string call = describe(scenario) + ", " + std::string(comm.last_algorithm());
  if (wrong != expected.end()) {
    return call + ": element " + std::to_string(wrong - expected.begin()) + " is wrong";
  }
  return input == original_input ? "" : call + ": the input changed";
}

std::int64_t sum_over(Communicator& comm, std::int64_t value) {
  comm.run(Collective::allreduce, [&](Call& call) {
    call.shape.in_place = true;
    call.shape.bytes = sizeof value;
    call.output = &value;
    call.reduction = *builtin_reduction(Element::int64, Operator::sum);
  });
  return value;
}

}  // namespace icc::core
