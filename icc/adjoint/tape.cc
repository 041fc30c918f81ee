// The built-in tape: a list of operations with their partial derivatives, and of actions between.
#define AMPI_DEFINES_THE_TAPE
#include "ampi/tape.h"

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "icc/adjoint/action.h"
#include "icc/adjoint/session.h"
#include "icc/adjoint/words.h"

namespace icc::adjoint {

using detail::Id;

struct detail::Access {
  template <typename T>
  static auto& id(T& number) {
    return number.id_;
  }
};

namespace {

using detail::Access;

// A variable's place on this tape. All constants share place 0, whose adjoint is never read.
using Place = std::uint64_t;

// Makes the variable at the next place. An input has no operands.
struct Statement {
  Place left;
  Place right;
  double by_left;
  double by_right;
};

struct FreeAction {
  void operator()(AMPI_Action* action) const { AMPI_Action_free(action); }
};

// Makes the variables at the next `outputs` places.
struct Communication {
  std::unique_ptr<AMPI_Action, FreeAction> action;
  std::size_t statements_before;
  std::vector<Place> inputs;
  std::size_t outputs;
};

constinit Tape::State* current = nullptr;
constinit Id ids_of_earlier_tapes = 0;

template <typename Visit>
void for_each_number(AMPI_Elements elements, Visit visit) {
  ampi::for_each_span<Float, Double>(elements, [&](auto numbers) {
    for (auto& number : numbers) visit(number);
  });
}

Place place_of(Id id) { return id > ids_of_earlier_tapes ? id - ids_of_earlier_tapes : 0; }

}  // namespace

struct [[gnu::visibility("hidden")]] Tape::State {
  Id add(Statement statement) {
    statements.push_back(statement);
    return ids_of_earlier_tapes + places++;
  }

  Id add_input() {
    if (!is_recording)
      throw std::logic_error("icc: the tape has stopped; call resume() before input()");
    return add({});
  }

  double* adjoints_at(Place place) { return adjoints.data() + place * width; }

  void undo(const Statement& statement, Place place) {
    if (statement.left == 0 && statement.right == 0) return;
    for (int lane = 0; lane < width; ++lane) {
      const double adjoint = std::exchange(adjoints_at(place)[lane], 0);
      if (adjoint == 0) continue;  // The partials of what has no effect may be infinite.
      adjoints_at(statement.left)[lane] += statement.by_left * adjoint;
      adjoints_at(statement.right)[lane] += statement.by_right * adjoint;
    }
  }

  void undo(const Communication& communication, Place first_output) {
    const auto length = static_cast<std::int64_t>(communication.inputs.size()) * width;
    if (increments.size() < length) increments = ampi::Words(length);
    const double* increment = increments.data();
    if (AMPI_Action_reverse(communication.action.get(), width, adjoints_at(first_output),
                            increments.data()) != MPI_SUCCESS) {
      throw std::runtime_error("icc: the reverse sweep failed; see the message before this one");
    }
    std::fill_n(adjoints_at(first_output), communication.outputs * width, 0.0);
    for (const Place input : communication.inputs) {
      for (int lane = 0; lane < width; ++lane) adjoints_at(input)[lane] += *increment++;
    }
  }

  int width;
  bool is_recording = true;
  Place places = 1;
  std::vector<Statement> statements{};
  std::vector<Communication> communications{};
  std::vector<double> adjoints{};
  ampi::Words increments{};
};

Id detail::record(Id left, double by_left, Id right, double by_right) {
  const Statement statement{place_of(left), place_of(right), by_left, by_right};
  if (current == nullptr || !current->is_recording || (statement.left | statement.right) == 0)
    return 0;
  return current->add(statement);
}

Tape::Tape(int width) {
  if (current != nullptr)
    throw std::logic_error("icc: there is a tape already; destroy it before making another");
  if (width < 1)
    throw std::logic_error("icc: the tape's width is " + std::to_string(width) +
                           "; pass 1 or more");
  state_ = std::make_unique<State>(State{width});
  current = state_.get();
}

Tape::~Tape() {
  ids_of_earlier_tapes += state_->places;
  current = nullptr;
}

void Tape::input(Double& x) { Access::id(x) = state_->add_input(); }

void Tape::input(Float& x) { Access::id(x) = state_->add_input(); }

void Tape::stop() { state_->is_recording = false; }

void Tape::resume() { state_->is_recording = true; }

double& Tape::adjoint(const Double& x, int lane) {
  if (lane < 0 || lane >= state_->width) {
    throw std::out_of_range("icc: the lane is " + std::to_string(lane) +
                            "; pass one below the tape's width of " +
                            std::to_string(state_->width));
  }
  state_->adjoints.resize(state_->places * state_->width);
  const Place place = place_of(Access::id(x));
  double& adjoint = state_->adjoints_at(place)[lane];
  return place == 0 ? adjoint = 0 : adjoint;
}

void Tape::reverse() {
  State& tape = *state_;
  stop();
  tape.adjoints.resize(tape.places * tape.width);
  // Fail at once: half a sweep would consume adjoints, and send some that nobody receives.
  for (const Communication& communication : tape.communications) {
    if (communication.action->is_pending()) tape.undo(communication, 0);
  }
  Place place = tape.places;
  std::size_t statements = tape.statements.size();
  const auto undo_statements_down_to = [&](std::size_t left) {
    while (statements > left) tape.undo(tape.statements[--statements], --place);
  };
  for (auto next = tape.communications.rbegin(); next != tape.communications.rend(); ++next) {
    undo_statements_down_to(next->statements_before);
    tape.undo(*next, place -= next->outputs);
  }
  undo_statements_down_to(0);
  // Otherwise a peer might wait for its adjoints until this rank next calls MPI.
  if (ampi::running != nullptr) ampi::running->sweep_sends.drain();
}

void Tape::zero_adjoints() { std::ranges::fill(state_->adjoints, 0.0); }

constexpr AMPI_Tool kBuiltinTape = {
    .double_size = sizeof(Double),
    .float_size = sizeof(Float),
    .alignment = alignof(Double),
    .is_recording = [] { return current != nullptr && current->is_recording ? 1 : 0; },
    .read =
        [](AMPI_Elements elements, double* values) {
          for_each_number(elements, [&](auto& x) { *values++ = x.value(); });
        },
    .write =
        [](AMPI_Elements elements, const double* values) {
          for_each_number(elements, [&](auto& x) { x = *values++; });
        },
    .record =
        [](AMPI_Action* action, AMPI_Elements inputs, AMPI_Elements outputs, const double* values) {
          Communication communication{
              {action, {}}, current->statements.size(), {}, outputs.element_count};
          communication.inputs.reserve(inputs.element_count);
          for_each_number(
              inputs, [&](auto& x) { communication.inputs.push_back(place_of(Access::id(x))); });
          current->communications.push_back(std::move(communication));
          Id id = ids_of_earlier_tapes +
                  std::exchange(current->places, current->places + outputs.element_count);
          for_each_number(outputs, [&](auto& x) {
            x = *values++;
            Access::id(x) = id++;
          });
        },
    .construct =
        [](AMPI_Elements elements) {
          for_each_number(elements, [](auto& x) { std::construct_at(&x); });
        },
    .destroy = [](AMPI_Elements) {},
};

bool detail::use_tape() {
  ampi::set_default_tool(kBuiltinTape);
  return true;
}

}  // namespace icc::adjoint
