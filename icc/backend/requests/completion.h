// The bodies of MPI's Wait and Test functions. They move our calls along and report their failures.
// All else is left to the host, which has a real request for each of them.
#pragma once

#include "icc/backend/body.h"

namespace icc::core {

extern const RequestCalls kRequestCalls;

}  // namespace icc::core
