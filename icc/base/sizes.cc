#include "icc/base/sizes.h"

#include <string>

#include "icc/base/failure.h"

namespace icc::core {

void refuse_count(std::int64_t count, std::int64_t unit) {
  if (count < 0) {
    throw Failure(Code::count,
                  "the count " + std::to_string(count) + " is negative; pass 0 or more");
  }
  throw Failure(Code::count,
                std::to_string(count) + " times " + std::to_string(unit) +
                    " bytes is more than the limit of 2^56 bytes; pass a smaller count");
}

void refuse_own_block(std::int64_t sent, std::int64_t received) {
  throw Failure(Code::unequal_counts, "this rank's own block is sent as " + std::to_string(sent) +
                                          " bytes but received as " + std::to_string(received) +
                                          "; make the counts and datatypes agree");
}

void refuse_displacement(std::int64_t displacement, std::int64_t unit) {
  throw Failure(Code::count, "a displacement of " + std::to_string(displacement) + " times " +
                                 std::to_string(unit) +
                                 " bytes is beyond the limit of 2^56 bytes; pass a smaller one");
}

}  // namespace icc::core
