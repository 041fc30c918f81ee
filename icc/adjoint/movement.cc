#include "icc/adjoint/movement.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "icc/adjoint/action.h"
#include "icc/adjoint/temporaries.h"

namespace icc::ampi {
namespace {

class ExchangeAction : public Action {
 public:
  ExchangeAction(AMPI_CallCode call, std::shared_ptr<CommState> state, Exchange exchange,
                 const ActiveBlocks& in, const ActiveBlocks& out)
      : Action(call),
        state_(std::move(state)),
        exchange_(exchange),
        in_counts_(in.actives),
        out_counts_(out.actives) {}

  void reverse(int width, const double* outputs, double* inputs) override {
    Side in = side(inputs, in_counts_, width);
    Side out = side(outputs, out_counts_, width);
    if (exchange_.adds() && !in.counts.empty()) std::fill_n(inputs, in.counts[0], 0.0);
    state_->run([&] { exchange_.backward(state_->comm(), out, in); });
  }

  void tangent(int width, const double* inputs, double* outputs) override {
    Side in = side(inputs, in_counts_, width);
    Side out = side(outputs, out_counts_, width);
    state_->run([&] { exchange_.forward(state_->comm(), iCC_g_DOUBLE, in, out); });
  }

 private:
  static Side side(const double* numbers, std::vector<long> counts, int width) {
    for (long& count : counts) count *= width;
    return {const_cast<double*>(numbers), std::move(counts)};
  }

  std::shared_ptr<CommState> state_;
  Exchange exchange_;
  std::vector<long> in_counts_;
  std::vector<long> out_counts_;
};

// Passive blocks as bytes: where they lie if their type has no gaps, and otherwise in a copy.
class PassiveSide : public Side {
 public:
  explicit PassiveSide(const TypedBlocks& blocks) : blocks_(blocks) {
    if (blocks.size == 0) return;
    const HostType& type = type_of(blocks.first.type);
    std::int64_t total = 0;
    counts.reserve(blocks.size);
    for (int block = 0; block < blocks.size; ++block)
      total += counts.emplace_back(blocks[block].bytes());
    if (!type.is_dense) copy_ = Words::for_bytes(total);
    data = type.is_dense ? blocks.first.buffer : copy_.data();
    for (int block = 0; type.is_dense && blocks.displacements != nullptr && block < blocks.size;
         ++block) {
      displacements.push_back(blocks.displacements[block] * type.extent);
    }
  }

  template <typename Visit>
  void for_each_copied_block(Visit visit) const {
    std::byte* packed = copy_.bytes();
    for (int block = 0; packed != nullptr && block < blocks_.size; packed += counts[block++])
      if (block != blocks_.untouched) visit(blocks_[block], packed, counts[block]);
  }

 private:
  const TypedBlocks& blocks_;
  Words copy_;
};

void move_passives(const CommState& state, Exchange exchange, const TypedBlocks& in,
                   const TypedBlocks& out) {
  PassiveSide sent(in);
  PassiveSide received(out);
  sent.for_each_copied_block(
      [](const Typed& block, std::byte* packed, long) { block.pack(packed); });
  exchange.forward(state.comm(), iCC_g_BYTE, sent, received);
  received.for_each_copied_block(
      [](const Typed& block, std::byte* packed, long bytes) { block.unpack(packed, bytes); });
}

// An untouched block keeps its variables: what arrives for it goes to `spare`, and has no adjoint.
ActiveBlocks actives_of(const TypedBlocks& blocks, std::optional<Temporaries>& spare) {
  ActiveBlocks active;
  for (int block = 0; block < blocks.size; ++block) {
    const Typed each = blocks[block];
    active.data.add(block == blocks.untouched ? spare.emplace(each.count, each.type, 1).first
                                              : each);
    active.end_block();
  }
  return active;
}

bool has_actives(const TypedBlocks& blocks) {
  return blocks.size > 0 && is_active(blocks.first.type);
}

}  // namespace

TypedBlocks::TypedBlocks(void* buffer, const int* lengths, const int* places, MPI_Datatype type,
                         int blocks)
    : first{buffer, 0, type},
      size(blocks),
      counts(&required(lengths, "the array of counts")),
      displacements(&required(places, "the array of displacements")) {}

Typed TypedBlocks::operator[](int block) const {
  const std::int64_t index =
      counts != nullptr ? displacements[block] : std::int64_t{first.count} * block;
  return {index == 0 ? first.buffer : displaced(first.buffer, index * type_of(first.type).extent),
          counts != nullptr ? counts[block] : first.count, first.type};
}

void ActiveBlocks::end_block() {
  bytes.push_back(data.bytes() - std::exchange(bytes_ended_, data.bytes()));
  actives.push_back(data.actives() - std::exchange(actives_ended_, data.actives()));
}

void move_data(const std::shared_ptr<CommState>& state, AMPI_CallCode code, Exchange exchange,
               const TypedBlocks& in, const TypedBlocks& out) {
  const bool active = has_actives(in) || has_actives(out);
  state->verify_activity(active);
  if (!active) return move_passives(*state, exchange, in, out);
  if (in.size > 0 && out.size > 0 && has_actives(in) != has_actives(out)) {
    throw UsageError(
        MPI_ERR_TYPE,
        "one of this rank's datatypes is active and the other passive; use the same kind for both");
  }
  std::optional<Temporaries> spare;
  const ActiveBlocks sent = actives_of(in, spare);
  move_actives(state, code, exchange, sent, actives_of(out, spare));
}

void move_actives(const std::shared_ptr<CommState>& state, AMPI_CallCode code, Exchange exchange,
                  const ActiveBlocks& in, const ActiveBlocks& out) {
  const Words sent = Words::for_bytes(in.data.bytes());
  const Words received = Words::for_bytes(out.data.bytes());
  in.data.pack(sent.bytes());
  Side from{sent.data(), in.bytes};
  Side to{received.data(), out.bytes};
  exchange.forward(state->comm(), iCC_g_BYTE, from, to);
  Words scratch;
  const double* const values = out.data.unpack(received.bytes(), scratch);
  if (!is_recording()) return tool().write(out.data.elements(), values);
  record(std::make_unique<ExchangeAction>(code, state, exchange, in, out), in.data.elements(),
         out.data.elements(), values);
}

}  // namespace icc::ampi
