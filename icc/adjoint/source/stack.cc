#include "icc/adjoint/source/stack.h"

#include <deque>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "ampi/sweeps.h"
#include "icc/adjoint/registration.h"

namespace icc::ampi {
namespace {

// Calls that were made with no turn or reverse call between them, and the adjoints named for those.
// So a nested sweep leaves the outer one's adjoints as they were.
struct Sweep {
  std::size_t calls_below;
  std::unordered_map<const void*, void*> adjoints{};
};

// Deques, because they give their memory back as they shrink.
struct Stack {
  std::deque<std::shared_ptr<ForwardCall>> calls;
  std::deque<Sweep> sweeps;
  bool is_reversing = true;
};

Stack& stack() {
  static Stack& instance = *new Stack;  // What is left on it cannot be freed once MPI has ended.
  return instance;
}

std::string_view without_prefix(std::string_view function) {
  return function.substr(function.find('_'));
}

std::string describe(const CallSignature& call) {
  std::string list;
  for (const auto& [name, value, is_wildcard] : call.arguments) {
    if (name == nullptr) continue;
    list += std::string(list.empty() ? "" : ", ") + name + " " +
            (is_wildcard ? "any" : std::to_string(value));
  }
  return call.function + (list.empty() ? "" : " (" + list + ")");
}

bool have_same_ranks(MPI_Comm one, MPI_Comm other) {
  if (one == other || one == MPI_COMM_NULL || other == MPI_COMM_NULL) return true;
  int likeness = MPI_UNEQUAL;
  check(MPI_Comm_compare(one, other, &likeness));
  return likeness == MPI_CONGRUENT;
}

}  // namespace

Argument type_argument(const Reals& reals) {
  return {"real bytes an element", reals.real_bytes, !reals.is_predefined};
}

void push(std::shared_ptr<ForwardCall> call) {
  auto& [calls, sweeps, is_reversing] = stack();
  if (std::exchange(is_reversing, false)) sweeps.push_back({calls.size()});
  calls.push_back(std::move(call));
}

void pop() {
  auto& [calls, sweeps, is_reversing] = stack();
  is_reversing = true;
  calls.pop_back();
  if (calls.size() > sweeps.back().calls_below) return;
  // What the sweep has named may be meant for calls below it too.
  if (sweeps.size() > 1) sweeps.end()[-2].adjoints.merge(sweeps.back().adjoints);
  sweeps.pop_back();
}

const std::shared_ptr<ForwardCall>& matching_call(const CallSignature& reverse, MPI_Comm comm) {
  if (stack().calls.empty()) {
    throw UsageError(MPI_ERR_OTHER, describe(reverse) + " has no FW" +
                                        std::string(without_prefix(reverse.function)) +
                                        " left to reverse; reverse each forward call once");
  }
  const std::shared_ptr<ForwardCall>& latest = stack().calls.back();
  const CallSignature& forward = latest->signature;
  if (without_prefix(forward.function) != without_prefix(reverse.function))
    refuse_mismatch(reverse, "they are different calls");
  for (std::size_t index = 0; index < forward.arguments.size(); ++index) {
    const Argument& was = forward.arguments[index];
    const Argument& is = reverse.arguments[index];
    if (is.name == nullptr || was.value == is.value || was.is_wildcard || is.is_wildcard) continue;
    refuse_mismatch(reverse, std::string("they differ in the ") + was.name);
  }
  if (!have_same_ranks(latest_communicator(), comm))
    refuse_mismatch(reverse, "their communicators have different ranks");
  return latest;
}

const ForwardCall& latest_call_of(const char* function, MPI_Comm comm) {
  return *matching_call({function}, comm);
}

void refuse_mismatch(const CallSignature& reverse, const std::string& difference) {
  throw UsageError(MPI_ERR_ARG, describe(reverse) + " does not match the latest forward call, " +
                                    describe(stack().calls.back()->signature) + ": " + difference +
                                    "; reverse the calls last first, with the same arguments");
}

void* adjoint_of(const void* buffer, const char* what) {
  for (auto sweep = stack().sweeps.rbegin(); sweep != stack().sweeps.rend(); ++sweep) {
    const auto found = sweep->adjoints.find(buffer);
    if (found != sweep->adjoints.end()) return found->second;
  }
  throw UsageError(MPI_ERR_BUFFER, std::string("the adjoint of ") + what +
                                       " is unknown; between the sweeps, pass that very address "
                                       "and its adjoint's to ADTOOL_AMPI_Turn");
}

MPI_Comm latest_communicator() {
  if (stack().calls.empty() || stack().calls.back()->state == nullptr) return MPI_COMM_NULL;
  return stack().calls.back()->state->host();
}

}  // namespace icc::ampi

void ADTOOL_AMPI_Turn(void* buffer, void* adjoint) {
  using namespace icc::ampi;
  fatal_on_failure(__func__, [&] {
    stack().is_reversing = true;
    if (!stack().sweeps.empty()) stack().sweeps.back().adjoints[buffer] = adjoint;
  });
}
