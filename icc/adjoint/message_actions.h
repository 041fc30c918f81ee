// The recorded ends of a message. The sender's serial number names it, so the messages of a sweep
// find each other whatever the wildcards, the tags and the order of waits were. No send of a sweep
// blocks, so one that mirrors a finished run cannot deadlock.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "icc/adjoint/action.h"

namespace icc::ampi {

struct MessageId {
  int peer;  // A world rank.
  std::uint64_t serial;
  std::int64_t actives;
};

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
