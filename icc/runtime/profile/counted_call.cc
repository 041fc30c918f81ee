// The members of Communicator that serve a profile.
#include "icc/ops/builtin.h"
#include "icc/runtime/communicator.h"
#include "icc/runtime/profile/arrival.h"

namespace icc::core {

void Communicator::check_arrival(Collective check, int root) {
  const int number = next_number();
  --next_number_;
  check_arrival(check, root, number);
}

// It shares the number of the program's call, since messages with one tag arrive in order.
void Communicator::check_arrival(Collective check, int root, int number) {
  const std::uint64_t input = 0;
  std::uint64_t output = 0;
  Call call{{.collective = check}};
  if (has_root(check)) call.shape.root = root;
  if (check != Collective::barrier) {
    call.shape.bytes = sizeof output;
    call.output = &output;
  }
  if (reduces(check)) {
    call.input = &input;
    call.reduction = *builtin_reduction(Element::uint64, Operator::sum);
  }
  execute(*plan_for(call, Caller::library), call, number);
}

void Communicator::execute_and_count(const CachedPlan& cached, const Call& call, int number) {
  const Shape& shape = call.shape;
  const std::int64_t bytes = known_bytes(shape, size());
  CallRecord record{name_of(shape.collective), cached.algorithm, {}, bytes};
  const Stopwatch stopwatch;
  if (checks_arrival(world_.settings())) {
    const std::optional<Collective> check = arrival_check_for(shape.collective, bytes, size());
    if (check) check_arrival(*check, shape.root, number);
    record.waiting_seconds = check ? stopwatch.seconds() : 0;
  }
  execute(cached, call, number);
  record.seconds = stopwatch.seconds();
  world_.statistics()->add(record);
}

}  // namespace icc::core
