// Mistakes that must not compile, each with its message and its cure. A template reports an error
// only once for the same types, so the mistakes differ in theirs.
#include <icc/icc.h>

#include <list>
#include <span>
#include <string>
#include <vector>

#ifdef MAKE_MISTAKES
#define CASE(message, mistake, cure) static_cast<void>(world.mistake)
#else
#define CASE(message, mistake, cure) static_cast<void>(world.cure)
#endif

struct Point {
  int x, y;
};

void use(const icc::Communicator& world, std::list<int>& list, std::vector<std::string>& texts) {
  using Ints = std::vector<int>;
  Ints ints;
  const Ints fixed;
  std::vector<long> longs;
  std::vector<bool> bits;
  int value = 0;
  const auto unary = [](int a) { return a; };
  const auto silent = [](int, int) {};
  const auto binary = [](auto a, auto) { return a; };

  // The test reads one case from each line.
  // clang-format off
  CASE("bitwise and logical operators take integers", allreduce(1.0, icc::bit_or), allreduce(1, icc::bit_or));
  CASE("the output is const", allreduce(fixed, icc::sum), allreduce(ints, icc::sum));
  CASE("the output is const", iallgather(ints, fixed), iallgather(fixed, ints));
  CASE("the output is a temporary", allreduce(fixed, Ints(), icc::sum), allreduce(Ints(), ints, icc::sum));
  CASE("the input is a temporary", iallreduce(Ints(), ints, icc::sum), iallreduce(fixed, ints, icc::sum));
  CASE("the input is a temporary", gather_plan(Ints(), ints, 0), gather_plan(std::span(fixed), ints, 0));
  CASE("a range must be contiguous", bcast(list, 0), bcast(list.front(), 0));
  CASE("a range must be contiguous", bcast(bits, 0), bcast(true, 0));
  CASE("elements travel as bytes", bcast(texts, 0), bcast(texts.front(), 0));
  CASE("the input and the output must have the same", scan(ints, longs, icc::sum), scan(fixed, ints, icc::sum));
  CASE("an operator must take two elements", allreduce(ints, unary), allreduce(ints, binary));
  CASE("an operator must take two elements", allreduce(ints, icc::commutative(silent)), allreduce(ints, icc::commutative(binary)));
  CASE("this type lacks the +", allreduce(Point{}, icc::sum), allreduce(Point{}, binary));
  CASE("minloc and maxloc take elements", allreduce(1.0, icc::minloc), allreduce(icc::ValueIndex{1.0, 0}, icc::minloc));
  CASE("a sum of bool", allreduce(true, icc::sum), allreduce(true, icc::logical_or));
  CASE("this form takes ranges", ibcast(value, 0), ibcast(std::span(&value, 1), 0));
  CASE("an address means nothing", bcast(&value, 0), bcast(value, 0));
  CASE("the input is a temporary", isend(std::string(), 0), send(std::string(), 0));
  CASE("a view has no memory to return", recv<std::span<int>>(0), recv(std::span(ints), 0));
  CASE("exact_sum takes doubles or floats", exact_sum(ints), exact_sum(1.0));
  // clang-format on
}
