// The ends of a message on a tool's tape. No send of their sweeps blocks, so one that mirrors a
// finished run cannot deadlock.
#pragma once

#include <memory>
#include <string>

#include "icc/adjoint/action.h"
#include "icc/adjoint/sweep_messages.h"

namespace icc::ampi {

// A non-blocking call, which its action expects to have been waited for.
struct PostedRequest {
  int peer;
  int tag;
  bool was_waited_for = false;
};

std::string describe_unwaited(int peer, int tag);

// The posting is null for a blocking call.
std::unique_ptr<Action> send_action(AMPI_CallCode code, MessageId id,
                                    std::shared_ptr<const PostedRequest> posting);
std::unique_ptr<Action> irecv_action(std::shared_ptr<const PostedRequest> posting);
std::unique_ptr<Action> arrival_action(AMPI_CallCode code, MessageId id);

}  // namespace icc::ampi
