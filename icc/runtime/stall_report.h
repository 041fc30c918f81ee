// What the user is told about a call that timed out.
#pragma once

#include <string>
#include <string_view>

#include "icc/groups/group.h"
#include "icc/transport/route.h"
#include "icc/transport/stall.h"

namespace icc::core {

// Unless another rank has, prints the report and tells those on the route. Then throws it.
[[noreturn]] void report_stall(const Stall& stall, const std::string& call,
                               const MemberList& members, std::string_view algorithm,
                               double seconds, const Route* route = nullptr);

// The same for point-to-point messages.
[[noreturn]] void report_message_stall(const Stall& stall, const std::string& call,
                                       const MemberList& members, const Route& route);

}  // namespace icc::core
