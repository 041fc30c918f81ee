// iCC_g_Exact_sum: each rank sums into a long integer, and an integer allreduce adds those up.
#include "icc/ops/exact_sum.h"

#include <optional>
#include <span>

#include "iCC_group.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"
#include "icc/capi/operators.h"

namespace icc::core {
namespace {

ExactSum own_sum(const void* values, long count, iCC_g_Datatype type) {
  if (bytes_of(count, size_of(type)) > 0 && values == nullptr) fail_null("the array of values");
  const auto length = static_cast<std::size_t>(count);
  ExactSum sum;
  if (type == iCC_g_DOUBLE) {
    sum.add({static_cast<const double*>(values), length});
  } else if (type == iCC_g_FLOAT) {
    sum.add({static_cast<const float*>(values), length});
  } else {
    fail(Code::datatype_mismatch, "only iCC_g_FLOAT and iCC_g_DOUBLE have exact sums; pass one");
  }
  return sum;
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Exact_sum(void* values, long count, iCC_g_Datatype type, void* result, iCC_g_Comm comm) {
  return guarded(__func__, [&] {
    Communicator& communicator = *intra_comm_of(comm).communicator;
    std::optional<ExactSum> sum;
    communicator.run(Collective::allreduce, [&](Call& call) {
      if (result == nullptr) fail_null("the result");
      if (!sum) sum = own_sum(values, count, type);
      const std::span<std::int64_t> words = sum->words();
      call.shape.in_place = true;
      call.shape.bytes = static_cast<std::int64_t>(words.size_bytes());
      call.output = words.data();
      call.reduction = reduction_of(iCC_g_ISUM, iCC_g_LONG);
      if (Labels* labels = communicator.labels()) {
        labels->operation =
            type == iCC_g_DOUBLE ? "an exact sum of doubles" : "an exact sum of floats";
      }
    });
    if (type == iCC_g_DOUBLE) {
      *static_cast<double*>(result) = sum->to_double();
    } else {
      *static_cast<float*>(result) = sum->to_float();
    }
  });
}
