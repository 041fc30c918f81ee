// A transfer of one whole buffer, outside any schedule.
#pragma once

#include <cstdint>

#include "icc/base/arena.h"
#include "icc/base/memory.h"
#include "icc/transport/operands.h"
#include "icc/transport/transfer.h"

namespace icc::core {

// It keeps its memory from one transfer to the next.
class LoneTransfer {
 public:
  // The step has an action, a peer and a length.
  void start(const Step& step, Memory memory, const Route& route) {
    step_ = step;
    step_.bypasses_cache = is_too_long_for_cache(step.length);
    piece_ = whole(step.length);
    operands_.buffers = {memory, memory};
    is_idle_ = false;
    std::int64_t bounce_bytes = 0;
    transfer_.prepare({step_, {&piece_, 1}, operands_}, route, kLongMessageTag, bounce_bytes);
    transfer_.start(bounce_.reserve(bounce_bytes));
  }

  // Returns whether anything moved.
  bool advance() {
    is_idle_ = !transfer_.advance(step_.length, is_idle_);
    return !is_idle_;
  }
  bool finished() const { return transfer_.finished(); }
  bool abandon(Outstanding& outstanding) { return transfer_.abandon(outstanding); }

  // Either buffer may have gaps.
  static void copy(Memory to, Memory from, std::int64_t bytes) {
    if (bytes == 0) return;
    Operands operands;
    operands.buffers = {from, to};
    operands.copy(
        {.action = Action::copy, .bypasses_cache = is_too_long_for_cache(bytes), .length = bytes},
        whole(bytes));
  }

 private:
  static Piece whole(std::int64_t bytes) { return {0, bytes, {Buffer::input}, {Buffer::output}}; }

  Step step_{};
  Piece piece_{};
  Operands operands_{};
  Transfer transfer_;
  Arena bounce_;
  bool is_idle_ = false;
};

}  // namespace icc::core
