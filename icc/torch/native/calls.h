// Turns a call from Python into one of iCC's C interface.
#pragma once

#include "iCC_group.h"
#include "icc/torch/native/native.h"

namespace icc::torch {

long start(const Call& call, iCC_g_Status* status, iCC_g_Request* request);  // Returns iCC's code.

}  // namespace icc::torch
