#include "icc/runtime/communicator.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "icc/collectives/frame.h"
#include "icc/collectives/planner.h"
#include "icc/ops/builtin.h"
#include "icc/runtime/report.h"
#include "icc/runtime/stall_report.h"
#include "icc/runtime/verifier.h"

namespace icc::core {
namespace {

// Stands for the threshold in the keys of the library's own plans.
constexpr std::int64_t kOwnPlan = std::numeric_limits<std::int64_t>::min();

constexpr std::int64_t kMaxElementBytes = 1 << 30;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

std::int64_t own_bytes(const Shape& shape) {
  const auto blocks = shape.output_blocks.empty() ? shape.input_blocks : shape.output_blocks;
  std::int64_t total = blocks.empty() ? shape.bytes : 0;
  for (const Range block : blocks) total += block.length;
  return total;
}

[[gnu::cold]] void log_choice(Collective collective, int ranks, const CachedPlan& cached) {
  report(std::string(name_of(collective)) + " of " + std::to_string(cached.bytes) + " bytes on " +
         std::to_string(ranks) + " ranks: " + std::string(cached.plan.algorithm) + " = " +
         cached.plan.composition + ", predicted " +
         std::to_string(std::llround(cached.predicted_seconds * 1e6)) + " us");
}

}  // namespace

Communicator::Communicator(World& world, MemberList members, TagRange own,
                           const std::vector<int>& announced)
    : world_(world),
      members_(std::move(members)),
      tags_(std::move(own)),
      calls_per_epoch_(world.tags().calls_per_range()) {
  addresses_.reserve(size());
  for (int index = 0; index < size(); ++index) {
    if (announced[index] == TagRange::kNone) {
      throw Failure(Code::limit, "a rank has reached the limit of " +
                                     std::to_string(world.tags().ranges()) +
                                     " communicators; free some first");
    }
    const int rank = members_.ranks[index];
    addresses_.push_back({rank, world.neighbour(rank), world.tags().first_tag(announced[index])});
  }
  first_route_ = route_of(0);
}

Communicator::~Communicator() {
  backlog_.drain();
  if (is_broken() || refused_in_epoch_) tags_.retire();
}

std::unique_ptr<Communicator> Communicator::adopt(World& world, MPI_Comm comm) {
  std::vector<int> ranks = translate_ranks(comm, world.channel());
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) return nullptr;
  TagRange own = world.reserve_tags();
  const MemberList members = list_members(std::move(ranks), world.rank());
  try {
    const std::vector<int> announced = host_allgather(own.index(), comm);
    return std::make_unique<Communicator>(world, members, std::move(own), announced);
  } catch (const Stall& stall) {
    report_stall(stall, "the first collective", members, "", world.settings().timeout_seconds);
  }
}

// Tags are about to be used again. That is safe if all ranks made the same calls, for then every
// message has been received. Waiting for one another here also bounds how far a rank runs ahead.
void Communicator::end_epoch() {
  backlog_.drain();
  if (is_broken()) throw_broken();
  std::array<std::uint64_t, 2> bounds{};
  Call call = compare_histories(bounds);
  broken_ = true;
  execute(*plan_for(call, Caller::library), call, 0);
  check_histories(bounds);
  broken_ = false;
  refused_in_epoch_ = false;
  next_number_ = 1;
}

Call Communicator::compare_histories(std::array<std::uint64_t, 2>& bounds) const {
  bounds = {history_, ~history_};
  return {.shape = {.collective = Collective::allreduce, .in_place = true, .bytes = sizeof bounds},
          .output = bounds.data(),
          .reduction = *builtin_reduction(Element::uint64, Operator::max)};
}

void Communicator::check_histories(const std::array<std::uint64_t, 2>& bounds) {
  if (bounds[0] != ~bounds[1]) throw_broken();
}

void Communicator::compare_across_ranks(const Shape& shape, const std::exception_ptr& refusal) {
  verifying_ = shape.collective;
  try {
    Verifier(*this, shape, labels_).compare(refusal);
  } catch (...) {
    verifying_.reset();
    throw;
  }
  verifying_.reset();
}

void Communicator::record(std::uint64_t fingerprint) { history_ = mix(history_, fingerprint); }

void Communicator::note_refusal() {
  refused_in_epoch_ = true;
  record(0);
}

void Communicator::throw_broken() {
  throw Failure(
      Code::mismatch,
      "an earlier call on this communicator failed on some ranks or differed between "
      "them, so later results could be wrong; fix that call, or use another communicator");
}

void Communicator::refuse_root(std::int64_t root) const {
  throw Failure(Code::root, "the root " + std::to_string(root) +
                                " is not a member; pass a rank from 0 to " +
                                std::to_string(size() - 1));
}

void Communicator::check(Call& call) const {
  const Shape& shape = call.shape;
  checked_root(shape.root);
  if (has_equal_blocks(shape.collective)) bytes_of(size(), shape.bytes);
  if (shape.element_size > kMaxElementBytes) {
    throw Failure(Code::limit, "one element of this reduction has " +
                                   std::to_string(shape.element_size) +
                                   " bytes; use a type of at most 1 GiB");
  }
}

const std::shared_ptr<const CachedPlan>& Communicator::plan_for(Call& call, Caller caller) {
  call.adopt_operator();
  const Shape& shape = call.shape;
  const std::int64_t threshold =
      caller == Caller::user ? std::max(world_.threshold(), kOwnPlan + 1) : kOwnPlan;
  const std::shared_ptr<const CachedPlan>& cached = plans_.find(shape, threshold, [&] {
    check(call);
    return build_plan(shape, threshold, caller);
  });
  if (caller == Caller::library) return cached;
  last_algorithm_ = cached->plan.algorithm;
  if (world_.logs() && rank() == 0) log_choice(shape.collective, size(), *cached);
  return cached;
}

std::shared_ptr<const CachedPlan> Communicator::build_plan(const Shape& shape,
                                                           std::int64_t threshold, Caller caller) {
  if (!grid_) grid_.emplace(world_.topology(), members_.ranks);
  Policy policy;
  if (caller == Caller::user) {
    policy = world_.settings();
    policy.threshold = threshold;
    policy.machine.through_slots &= !kSimulated;
  }
  policy.machine.crowded = world_.is_crowded();
  const Choice choice = choose(shape, *grid_, policy);
  if (!choice.warning.empty() && rank() == 0) world_.warn_once(choice.warning);

  auto cached = std::make_shared<CachedPlan>(shape, threshold);
  cached->plan = make_plan(choice.winner, shape, *grid_, rank(), policy.chunk_bytes);
  cached->predicted_seconds = choice.winner.seconds;
  cached->brief = BriefPlan::from(cached->plan, first_route_);
  const std::int64_t shared = shared_bytes(shape, size(), kEverything);
  cached->bytes = shared > 0 ? shared : own_bytes(shape);
  cached->fingerprint =
      mix(mix(std::hash<std::string>{}(cached->plan.composition), shape.root), shared);
  return cached;
}

void Communicator::execute(const CachedPlan& cached, const Call& call, int number) {
  const Route route = route_of(number);
  Execution* execution = nullptr;
  try {
    execution = &world_.executions().borrow();
    execution->bind(call.input, call.output, call.reduction);
    if (cached.brief && execution->operands().is_packed()) {
      cached.brief->run(route, execution->operands());
    } else {
      execution->start(cached.plan, route);
      execution->run();
    }
  } catch (...) {
    broken_ = true;
    if (execution != nullptr) execution->abandon();
    rethrow_with_report(cached, call.shape.collective, number, verifying_);
  }
  world_.executions().give_back(*execution);
}

void Communicator::rethrow_with_report(const CachedPlan& cached, Collective collective, int number,
                                       std::optional<Collective> verified) const {
  try {
    throw;
  } catch (const Stall& stall) {
    std::string call =
        std::string(name_of(collective)) + " of " + std::to_string(cached.bytes) + " bytes";
    if (number == 0) call = "the check between two epochs of calls";
    if (verified) call = "the verification of " + std::string(name_of(*verified));
    const Route route = route_of(number);
    report_stall(stall, call, members_, cached.plan.algorithm, world_.settings().timeout_seconds,
                 &route);
  }
}

void Communicator::execute_and_count(const CachedPlan& cached, const Call& call, int number) {
  const double start = PMPI_Wtime();
  execute(cached, call, number);
  world_.statistics().add(call.shape.collective, cached.plan.algorithm, cached.bytes,
                          PMPI_Wtime() - start);
}

std::vector<std::int64_t> Communicator::allgather(std::span<const std::int64_t> own) {
  std::vector<std::int64_t> all;
  const auto describe = [&](Call& call) {
    all.resize(own.size() * size());
    call.shape.bytes = static_cast<std::int64_t>(own.size_bytes());
    call.input = own.data();
    call.output = all.data();
  };
  run(Collective::allgather, describe, Caller::library);
  return all;
}

void Communicator::bcast(std::vector<std::int64_t>& values, int root) {
  const auto spread = [&](std::span<std::int64_t> data) {
    const auto describe = [&](Call& call) {
      call.shape.root = root;
      call.shape.bytes = static_cast<std::int64_t>(data.size_bytes());
      call.output = data.data();
    };
    run(Collective::bcast, describe, Caller::library);
  };
  std::int64_t count = std::ssize(values);
  spread({&count, 1});
  values.resize(count);
  spread(values);
}

std::vector<std::int64_t> Communicator::exchange(std::span<const std::int64_t> own, int peer) {
  const auto swap = [&](std::span<const std::int64_t> out, std::span<std::int64_t> in) {
    MPI_Request receive = MPI_REQUEST_NULL;
    MPI_Request send = MPI_REQUEST_NULL;
    check_host(PMPI_Irecv(in.data(), static_cast<int>(in.size()), MPI_INT64_T, members_.ranks[peer],
                          addresses_[rank()].first_tag + kExchangeTag, world_.channel(), &receive));
    check_host(PMPI_Isend(out.data(), static_cast<int>(out.size()), MPI_INT64_T,
                          members_.ranks[peer], addresses_[peer].first_tag + kExchangeTag,
                          world_.channel(), &send));
    host_wait(receive);
    host_wait(send);
  };
  const std::int64_t own_count = std::ssize(own);
  std::int64_t count = 0;
  swap({&own_count, 1}, {&count, 1});
  std::vector<std::int64_t> theirs(count);
  swap(own, theirs);
  return theirs;
}

}  // namespace icc::core
