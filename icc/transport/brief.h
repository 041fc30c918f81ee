// A short cut for plans of a few short messages, where Execution's bookkeeping would cost as much
// as the messages do. Both send the same messages, so one rank may take it and another not.
#pragma once

#include "icc/schedule/schedule.h"
#include "icc/transport/payload.h"
#include "icc/transport/route.h"

namespace icc::core {

// One lane, once, of short contiguous messages, none of them relayed within its round.
bool is_brief(const Plan& plan);

// For packed buffers. It blocks.
void run_brief(const Plan& plan, const Route& route, Operands& operands);

}  // namespace icc::core
