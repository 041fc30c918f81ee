#include "icc/runtime/call_builder.h"

#include <string>

namespace icc::core {
namespace {

std::string buffer_on(Side side) {
  return side == Side::input ? "the send buffer" : "the receive buffer";
}

}  // namespace

void refuse_null_buffer(Side side) {
  throw Failure(Code::null, buffer_on(side) + " is null; pass a valid address");
}

void refuse_in_place(Side side, Code code, const char* constant) {
  throw Failure(code,
                buffer_on(side) + " cannot be " + constant + " on this rank; pass an address");
}

void refuse_capacity(Side side, std::int64_t capacity, std::int64_t needed) {
  throw Failure(Code::unequal_counts,
                (side == Side::input ? "the input has " : "the output has ") +
                    std::to_string(capacity) + " elements where this call needs " +
                    std::to_string(needed) + "; resize it, or pass a span of it");
}

}  // namespace icc::core
