#include "icc/backend/aliasing.h"

#include <mpi.h>

#include <algorithm>
#include <span>
#include <vector>

#include "icc/base/failure.h"

namespace icc::core {
namespace {

#ifdef MPICH_VERSION
constexpr bool kHostRefusesAll = true;
#else
constexpr bool kHostRefusesAll = false;
#endif

[[noreturn]] void refuse() {
  throw Failure(Code::null, "the send and receive buffers are the same; use MPI_IN_PLACE");
}

class Aliasing {
 public:
  Aliasing(Call& call, const HostBuffer& send, const HostBuffer& receive, CallStorage& storage)
      : call_(call), send_(send), receive_(receive), storage_(storage) {}

  void resolve() {
    if (send_.hull.length == 0) return;
    const Collective collective = call_.shape.collective;
    if (reduces(collective)) {
      if (have_one_address()) return run_reduction_in_place();
    } else if (family_of(collective) == Collective::alltoall) {
      if (have_the_same_blocks()) refuse();
    } else {
      const bool own_block_is_home = is_own_block_home();
      if (kHostRefusesAll && (own_block_is_home || (have_one_address() && blocks_overlap())))
        refuse();
      call_.shape.in_place = own_block_is_home;
      if (own_block_is_home) return;
    }
    if (blocks_overlap() || may_interleave()) copy_input();
  }

 private:
  bool have_one_address() const {
    return send_.address == receive_.address && send_.address != MPI_BOTTOM;
  }

  // An alltoallw has no type on either side.
  bool have_one_type() const {
    return send_.type == nullptr || send_.type->handle == receive_.type->handle;
  }

  // Open MPI refuses a reduce, and an allreduce of more than one element.
  void run_reduction_in_place() {
    const Shape& shape = call_.shape;
    if (kHostRefusesAll || shape.collective == Collective::reduce ||
        (shape.collective == Collective::allreduce && shape.bytes > send_.type->size)) {
      refuse();
    }
    call_.shape.in_place = true;
    call_.output = call_.input;  // In a reduce-scatter that is the longer one.
  }

  // A rank's own block may stay where it is, unless it is all that there is.
  bool have_the_same_blocks() const {
    if (send_.address != receive_.address) return false;
    if (!kHostRefusesAll && send_.hull == send_.own) return false;
    if (send_.type == nullptr) return storage_.mixed_blocks[0] == storage_.mixed_blocks[1];
    const bool lie_alike =
        call_.is_packed() ? call_.input.base == call_.output.base : have_one_type();
    return lie_alike && std::ranges::equal(call_.shape.input_blocks, call_.shape.output_blocks);
  }

  bool is_own_block_home() const {
    if (send_.own.length == 0) return false;
    if (call_.is_packed()) {
      return addresses_of(call_.input, send_.own) == addresses_of(call_.output, receive_.own);
    }
    const auto start_of = [](const HostBuffer& buffer) {
      return displaced(static_cast<const std::byte*>(buffer.address),
                       buffer.own.offset / buffer.type->size * buffer.type->extent);
    };
    return have_one_type() && start_of(send_) == start_of(receive_);
  }

  // Different types at one address mostly avoid each other, which is legal. But they may not.
  bool may_interleave() const {
    return !call_.is_packed() && have_one_address() && !have_one_type();
  }

  // Only where it is certain. One type at one address has the same packed offsets on both sides.
  bool blocks_overlap() {
    const bool lie_alike = have_one_address() && send_.type != nullptr && have_one_type();
    if (receive_.hull.length == 0 || !(call_.is_packed() || lie_alike)) return false;
    const auto or_hull = [](std::span<const Range> blocks, const HostBuffer& buffer) {
      return blocks.empty() ? std::span(&buffer.hull, 1) : blocks;
    };
    std::vector<Range>& written = storage_.blocks;
    written.clear();
    for (const Range block : or_hull(call_.shape.output_blocks, receive_)) {
      if (block.length > 0) written.push_back(addresses_of(call_.output, block));
    }
    std::ranges::sort(written, {}, &Range::offset);
    return std::ranges::any_of(or_hull(call_.shape.input_blocks, send_), [&](Range block) {
      const Range read = addresses_of(call_.input, block);
      const auto next = std::ranges::upper_bound(written, read.offset, {}, &Range::end);
      return read.length > 0 && next != written.end() && overlap(*next, read);
    });
  }

  void copy_input() {
    std::span<const Range>& listed = call_.shape.input_blocks;
    call_.input =
        storage_.copy_input(call_.input, listed.empty() ? std::span(&send_.hull, 1) : listed);
    if (!listed.empty()) listed = storage_.blocks;
  }

  Call& call_;
  const HostBuffer& send_;
  const HostBuffer& receive_;
  CallStorage& storage_;
};

}  // namespace

void resolve_aliasing(Call& call, const HostBuffer& send, const HostBuffer& receive,
                      CallStorage& storage) {
  Aliasing(call, send, receive, storage).resolve();
}

}  // namespace icc::core
