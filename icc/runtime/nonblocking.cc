// The members of Communicator that start a call and return.
#include <utility>

#include "icc/runtime/communicator.h"
#include "icc/runtime/progress.h"
#include "icc/runtime/verify/call_signature.h"
#include "icc/runtime/verify/verifier.h"

namespace icc::core {

void Communicator::start(Operation& operation, Collective collective, const Describer& describe) {
  if (verifies_) [[unlikely]] {
    operation.signatures = gather_signatures(collective, describe);
  }
  launch(operation, [&] { prepare(operation, collective, describe); });
}

void Communicator::start_unless_refused(Operation& operation, Collective collective,
                                        const Describer& describe) {
  if (verifies_) return start(operation, collective, describe);
  if (is_broken()) throw_broken();
  try {
    prepare(operation, collective, describe);
  } catch (...) {
    if (!is_refusal(std::current_exception())) launch(operation, [] { throw; });
    throw;
  }
  launch(operation, [] {});
}

void Communicator::start_verification(Collective collective, const Describer& describe) {
  if (!verifies_) return;
  gather_signatures(collective, describe);
  number_without_waiting();
  checksum_.add_unmade_call();
}

void Communicator::prepare(Operation& operation, Collective collective, const Describer& describe) {
  const Call blank;
  operation.call = blank;
  operation.call.shape.collective = collective;
  describe(operation.call);
  operation.plan = plan_for(operation.call, Caller::user);
  operation.keep_blocks();
}

void Communicator::restart(Operation& operation, const Describer* describe) {
  launch(operation, [&] {
    if (describe == nullptr) return;
    Call call{{.collective = operation.call.shape.collective}};
    (*describe)(call);
    call.adopt_operator();
    if (call.shape != operation.call.shape) {
      throw Failure(Code::unequal_counts,
                    "a buffer's length has changed since the plan was made; make a new plan");
    }
    operation.call = call;
    operation.keep_blocks();
  });
}

void Communicator::refuse_start(const Failure& failure) {
  number_without_waiting();
  checksum_.add_unmade_call();
  throw failure;
}

template <typename Ready>
void Communicator::launch(Operation& operation, Ready make_ready) {
  operation.number = number_without_waiting();
  try {
    make_ready();
  } catch (...) {
    checksum_.add_unmade_call();
    throw;
  }
  // A verification compares the call more closely, and one that it stops must leave no trace.
  if (operation.signatures != nullptr) {
    checksum_.add_unmade_call();
  } else {
    checksum_.add(*operation.plan, operation.call.shape);
  }
  if (Statistics* const statistics = world_.statistics()) {
    const Shape& shape = operation.call.shape;
    statistics->add(
        {name_of(shape.collective), operation.plan->algorithm, {}, known_bytes(shape, size())});
  }
  backlog_.add(operation);
}

Operation& Communicator::borrow_check(Operation::Role role) {
  const Progress::Presence presence;
  Operation& check = engine_.checks().borrow();
  check.role = role;
  return check;
}

int Communicator::number_without_waiting() {
  if (is_broken()) throw_broken();
  if (next_number_ == calls_per_epoch_) {
    Operation& epoch_check = borrow_check(Operation::Role::epoch_check);
    epoch_check.number = 0;
    epoch_check.call = compare_histories(epoch_check.checksum);
    epoch_check.plan = plan_for(epoch_check.call, Caller::library);
    backlog_.add(epoch_check);
    next_number_ = 1;
  }
  return next_number_++;
}

// Unlike a blocking call's, this one must do with a single exchange.
std::shared_ptr<CallSignatures> Communicator::gather_signatures(Collective collective,
                                                                const Describer& describe) {
  Call call{{.collective = collective}};
  const std::exception_ptr refusal = rehearse(call, describe);
  auto signatures = std::make_shared<CallSignatures>(
      size(), Verifier(*this, call.shape, labels_).signature(refusal));
  const int number = number_without_waiting();
  Operation& verification = borrow_check(Operation::Role::verification);
  verification.number = number;
  verification.signatures = signatures;
  verification.call = signatures->allgather();
  verification.plan = plan_for(verification.call, Caller::library);
  backlog_.add(verification);
  return signatures;
}

}  // namespace icc::core
