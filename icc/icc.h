// iCC's C++20 interface. Programs include this header alone, and use nothing in icc::detail.
#pragma once

#if __cplusplus <= 201703L
#error "iCC's C++ interface needs C++20; compile with -std=c++20"
#else
#include "icc/cpp/communicator.h"
#include "icc/cpp/environment.h"
#include "icc/cpp/error.h"
#include "icc/cpp/float16.h"
#include "icc/cpp/operators.h"
#include "icc/cpp/request.h"
#endif
