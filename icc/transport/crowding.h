// Whether this rank must share its cores with more ranks than there are cores.
#pragma once

#include "icc/transport/host.h"

namespace icc::core {

bool is_crowded(const OwnedComm& node);  // Collective. It goes by CPU affinity.

}  // namespace icc::core
