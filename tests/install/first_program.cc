// A tour of the C++ interface, which includes nothing else and checks what it gets.
#include <icc/icc.h>

int main() {
  // clang-format off
  icc::Environment environment;                      // starts MPI if the program has not
  icc::Communicator world = icc::world();            // or from any MPI_Comm
  double top = world.allreduce(world.rank() + 0.5, icc::max);   // a value in, a value out

  std::vector<long> v(1000, world.size());
  world.row().allreduce(v, icc::sum);                // a range, in place; an (in, out) form too
  std::vector<int> all = world.allgatherv(std::vector<int>(world.rank(), 7));   // counts deduced

  icc::Request request = world.iallreduce(v, icc::sum);
  request.wait();                                    // or test()

  auto plan = world.allreduce_plan(v, [](long a, long b) { return a > b ? a : b; });
  plan.start();                                      // reads v as it is now
  plan.wait();

  double total = world.exact_sum(std::vector<double>{1e16, 1, -1e16});
  // clang-format on

  const long ranks = world.size();
  const bool is_right = top == world.size() - 0.5 &&
                        v == std::vector<long>(1000, ranks * world.row().size() * ranks) &&
                        all == std::vector<int>(ranks * (ranks - 1) / 2, 7) &&
                        total == world.size();
  return is_right ? 0 : 1;
}
