// A short cut for plans of a few short messages, where Execution's bookkeeping would cost as much
// as the messages do. Both send the same messages, so one rank may take it and another not.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "icc/schedule/schedule.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"

namespace icc::core {

class BriefPlan {
 public:
  // None unless the plan is one lane, once, of short contiguous messages, with no pipeline. The
  // route is that of call number 0.
  static std::optional<BriefPlan> from(const Plan& plan, const Route& route);

  // For packed buffers. It blocks.
  void run(const Route& route, Operands& operands) const;

 private:
  // A step with everything looked up. A copy has one for each piece.
  struct Errand {
    Step step;
    Envelope envelope;
    Place from;
    Place to;
    bool is_letter;
    bool bounces;
  };

  class Run;

  std::vector<std::vector<Errand>> rounds_;
  std::int64_t scratch_bytes_ = 0;
};

}  // namespace icc::core
