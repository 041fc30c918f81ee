#include "icc/runtime/communicator.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>

#include "icc/base/floating_point.h"
#include "icc/base/hash.h"
#include "icc/base/report.h"
#include "icc/ops/builtin.h"
#include "icc/runtime/context_exchange.h"
#include "icc/runtime/progress.h"
#include "icc/runtime/stall_report.h"
#include "icc/runtime/verify/verifier.h"
#include "icc/transport/notices.h"
#include "icc/transport/p2p/host_calls.h"

namespace icc::core {
namespace {

Call sum_of(std::span<std::uint64_t> values) {
  return {.shape = {.collective = Collective::allreduce,
                    .in_place = true,
                    .bytes = static_cast<std::int64_t>(values.size_bytes())},
          .output = values.data(),
          .reduction = *builtin_reduction(Element::uint64, Operator::sum)};
}

}  // namespace

Communicator::Communicator(World& world, MemberList members)
    : world_(world),
      members_(std::move(members)),
      calls_per_epoch_(calls_in(world.engine().tags().calls_per_range())) {}

Communicator::Communicator(World& world, MemberList members, ContextId own,
                           const std::vector<int>& context_ids)
    : Communicator(world, std::move(members)) {
  connect(std::move(own), context_ids);
}

void Communicator::connect(ContextId own, const std::vector<int>& context_ids) {
  if (std::ranges::count(context_ids, ContextId::kNone) > 0) {
    throw Failure(Code::limit, "a rank has reached the limit of " +
                                   std::to_string(engine_.tags().ranges()) +
                                   " communicators; free some first");
  }
  tags_ = std::move(own);
  addresses_.reserve(size());
  for (int index = 0; index < size(); ++index) {
    const int rank = members_.ranks[index];
    addresses_.push_back(
        {rank, engine_.local_rank(rank), engine_.tags().first_tag(context_ids[index])});
    id_ = scramble(scramble(id_, rank), context_ids[index]);
  }
  first_route_ = {engine_.channel(), engine_.node(), addresses_, rank(), 0, world_.time_limit()};
}

Communicator::~Communicator() {
  if (addresses_.empty() || Engine::is_in_forked_child()) {
    tags_.retire();
    return;
  }
  checksum_.add_messages(mailbox_.close());
  backlog_.drain();
  if (is_broken()) {
    const Progress::Presence presence;
    discard_notices(first_route_);
    discard_packets(first_route_, first_tag_of(calls_per_epoch_));
  }
  if (is_line()) {
    // The factor keeps one line's mistake from cancelling another's.
    parent_->shares_of_lines_ += share_of_checksum() * (id_ | 1);
    return;
  }
  lines_ = {};
  engine_.quarantine().add(std::move(tags_), members_, id_, share_of_checksum() + shares_of_lines_);
}

Communicator* Communicator::line(bool column) {
  const TagSpace& tags = engine_.tags();
  if (is_line() || tags.calls_per_line() == 0) return nullptr;
  const int which = column ? 1 : 0;
  if (lines_[which] != nullptr) return lines_[which].get();

  auto made = std::make_unique<Communicator>(
      world_, (column ? column_members : row_members)(members_, world_.topology(), world_.rank()));
  made->parent_ = this;
  made->calls_per_epoch_ = calls_in(tags.calls_per_line());
  made->id_ = scramble(scramble(id_, which), made->members_.ranks.front());
  made->addresses_.reserve(made->size());
  auto address = addresses_.begin();
  for (const int rank : made->members_.ranks) {
    address = std::ranges::find(address, addresses_.end(), rank, &Address::world_rank);
    made->addresses_.push_back(*address);
    made->addresses_.back().first_tag +=
        (tags.calls_per_range() + which * tags.calls_per_line()) * kFewestLanes;
  }
  made->first_route_ = first_route_;
  made->first_route_.addresses = made->addresses_;
  made->first_route_.rank = made->rank();
  lines_[which] = std::move(made);
  return lines_[which].get();
}

std::unique_ptr<Communicator> Communicator::for_members_of(World& world, MPI_Comm comm) {
  std::vector<int> ranks = mpi::translate_ranks(comm, world.engine().channel());
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) return nullptr;
  return std::make_unique<Communicator>(world, list_members(std::move(ranks), world.rank()));
}

void Communicator::connect(MPI_Comm comm) {
  broken_ = true;  // Should this fail, a second attempt would meet the others' first.
  try {
    ContextIds tags = exchange_context_ids(world_, members_, comm);
    connect(std::move(tags.own), tags.ids);
  } catch (const Stall& stall) {
    report_stall(stall, "the first collective", members_, "", world_.time_limit());
  }
  broken_ = false;
}

std::unique_ptr<Communicator> Communicator::adopt(World& world, MPI_Comm comm) {
  std::unique_ptr<Communicator> adopted = for_members_of(world, comm);
  if (adopted != nullptr) adopted->connect(comm);
  return adopted;
}

std::unique_ptr<Communicator> Communicator::connect_child(MPI_Comm comm, MPI_Comm made,
                                                          bool is_duplicate) {
  ContextIds tags;
  try {
    tags = child_ids_.take(*this);
  } catch (const Failure&) {
    return nullptr;  // Some rank has given up on this one, which need not spoil the child.
  }
  if (made == MPI_COMM_NULL) return nullptr;

  MemberList members = members_;
  if (!is_duplicate) {
    std::vector<int> ranks = mpi::translate_ranks(made, comm);
    // Open MPI lets MPI_Comm_create take a group with ranks that the parent lacks.
    if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) return nullptr;
    std::vector<int> ids(ranks.size());
    std::ranges::transform(ranks, ids.begin(), [&](int rank) { return tags.ids[rank]; });
    for (int& rank : ranks) rank = members_.ranks[rank];
    members = list_members(std::move(ranks), world_.rank());
    tags.ids = std::move(ids);
  }
  if (std::ranges::count(tags.ids, ContextId::kNone) > 0) return nullptr;
  auto child =
      std::make_unique<Communicator>(world_, std::move(members), std::move(tags.own), tags.ids);
  if (is_duplicate) child->group_ = group_;
  return child;
}

bool Communicator::shares_memory() const {
  const auto is_local = [&](int rank) { return engine_.local_rank(rank) != kOnAnotherNode; };
  return size() == 1 ||
         (engine_.node() != nullptr && std::ranges::all_of(members_.ranks, is_local));
}

// Tags are about to be used again, which is safe if every message has been received. Waiting for
// one another here also bounds how far a rank runs ahead.
void Communicator::end_epoch() {
  backlog_.drain();
  if (is_broken()) throw_broken();
  std::uint64_t checksum = 0;
  Call call = compare_histories(checksum);
  execute(*plan_for(call, Caller::library), call, 0);
  if (checksum != 0) broken_ = true;  // On all ranks, so none needs telling.
  check_histories(checksum);
  next_number_ = 1;
}

// The shares add up to zero if all ranks made the same calls, and received all that was sent.
std::uint64_t Communicator::share_of_checksum() const {
  return checksum_.share(rank(), size()) + (is_broken() ? scramble(id_, rank()) : 0);
}

Call Communicator::compare_histories(std::uint64_t& checksum) const {
  checksum = share_of_checksum();
  return sum_of({&checksum, 1});
}

void Communicator::check_histories(std::uint64_t checksum) {
  if (checksum != 0) throw_broken();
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

// The hosts find out only while they make a call that memory is short, or that a rank's own block
// is truncated. So such a call counts as made.
bool Communicator::is_refusal(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Failure& known) {
    return known.code() != Code::malloc && known.code() != Code::unequal_counts;
  } catch (...) {
    return false;
  }
}

void Communicator::count_unless_refused() {
  if (is_refusal(std::current_exception())) return;
  next_number();
  checksum_.add_unmade_call();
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

void Communicator::refuse_element(std::int64_t bytes) {
  throw Failure(Code::limit, "one element of this reduction has " + std::to_string(bytes) +
                                 " bytes; use a type of at most 1 GiB");
}

void Communicator::join_group() { group_ = world_.plans().group_of(members_); }

void Communicator::log_choice(const CachedPlan& plan, const Shape& shape,
                              std::int64_t threshold) const {
  const DefaultFloatingPoint rounding;
  const double seconds = world_.plans().choose(*group_, shape, threshold).winner.seconds;
  report(std::string(name_of(shape.collective)) + " of " +
         std::to_string(known_bytes(shape, size())) + " bytes on " + std::to_string(size()) +
         " ranks: " + std::string(plan.algorithm) + " = " + plan.composition + ", predicted " +
         std::to_string(std::llround(seconds * 1e6)) + " us");
}

void Communicator::execute(const CachedPlan& cached, const Call& call, int number) {
  if (size() == 1 && call.is_packed()) return call.copy_alone();
  const Progress::Presence presence;
  const bool is_beside_pending_calls = backlog_.is_busy() || mailbox_.is_busy();
  Execution* execution = nullptr;
  try {
    if (is_beside_pending_calls) [[unlikely]]
      backlog_.begin_blocking_call();
    execution = &engine_.executions().borrow();
    start(*execution, cached, call, number, Execution::Mode::blocking);
    execution->run();
  } catch (...) {
    fail(execution, cached, call.shape, number);
  }
  if (is_beside_pending_calls) [[unlikely]]
    backlog_.end_blocking_call();
  engine_.executions().give_back(*execution);
}

// Inside a catch block.
void Communicator::fail(Execution* execution, const CachedPlan& cached, const Shape& shape,
                        int number) {
  try {
    rethrow_with_report(cached, shape, number, verifying_);
  } catch (...) {
    if (on_failure_) on_failure_(shape.collective, std::current_exception());
    backlog_.fail_blocking_call(execution, std::current_exception());
    throw;
  }
}

void Communicator::rethrow_with_report(const CachedPlan& cached, const Shape& shape, int number,
                                       std::optional<Collective> verified) const {
  try {
    throw;
  } catch (const Stall& stall) {
    std::string call = std::string(name_of(shape.collective)) + " of " +
                       std::to_string(known_bytes(shape, size())) + " bytes";
    if (number == 0) call = "the check between two epochs of calls";
    if (verified) call = "the verification of " + std::string(name_of(*verified));
    const Route route = route_of(number);
    report_stall(stall, call, members_, cached.algorithm, world_.time_limit(), &route);
  }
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

void Communicator::sum(std::span<std::uint64_t> values) {
  run(
      Collective::allreduce, [&](Call& call) { call = sum_of(values); }, Caller::library);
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
  if (is_broken()) throw_broken();
  const auto swap = [&](std::span<const std::int64_t> out, std::int64_t count) {
    return host_exchange(out, count, engine_.channel(), members_.ranks[peer],
                         addresses_[peer].first_tag + kExchangeTag,
                         addresses_[rank()].first_tag + kExchangeTag, world_.time_limit());
  };
  try {
    const std::int64_t own_count = std::ssize(own);
    return swap(own, swap({&own_count, 1}, 1).front());
  } catch (...) {
    backlog_.fail_blocking_call(nullptr, std::current_exception());
    throw;
  }
}

}  // namespace icc::core
