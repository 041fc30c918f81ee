#include "icc/capi/arguments.h"

#include <algorithm>
#include <span>

namespace icc::core {

void CArguments::resolve_overlap(Call& call, View input, View output) {
  Shape& shape = call.shape;
  const auto collide = [&](Range read, Range written) {
    return read.length > 0 && written.length > 0 &&
           overlap(addresses_of(call.input, read), addresses_of(call.output, written));
  };
  const bool hulls_collide = collide(input.hull, output.hull);
  const bool is_alltoallv = shape.collective == Collective::alltoallv;
  if (!reduces(shape.collective) && family_of(shape.collective) != Collective::alltoall) {
    if (!hulls_collide) return;
    shape.in_place = true;
    call.own_block = {call.output.base + output.own.offset, call.input.base + input.own.offset};
    (family_of(shape.collective) == Collective::scatter ? call.output : call.input) = {};
    return;
  }
  if (input.address == output.address &&
      (is_alltoallv ? std::ranges::equal(shape.input_blocks, shape.output_blocks)
                    : hulls_collide)) {
    shape.in_place = true;
    call.input = {};
    if (is_alltoallv) shape.input_blocks = {};
    return;
  }
  // The blocks of an alltoallv may interleave.
  const auto is_overwritten = [&](Range read) {
    return std::ranges::any_of(shape.output_blocks,
                               [&](Range written) { return collide(read, written); });
  };
  if (hulls_collide && (!is_alltoallv || std::ranges::any_of(shape.input_blocks, is_overwritten))) {
    fail(Code::argument,
         "the send and receive buffers overlap; separate them, or use iCC_g_IN_PLACE");
  }
}

}  // namespace icc::core
