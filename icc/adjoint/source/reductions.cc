// The reductions of a transformed program.
#include "icc/adjoint/reductions.h"

#include <optional>
#include <utility>
#include <vector>

#include "ampi/ampi.h"
#include "icc/adjoint/source/move_adjoints.h"
#include "icc/adjoint/source/stack.h"
#include "icc/adjoint/temporaries.h"

namespace icc::ampi {
namespace {

struct ReductionCall : ForwardCall {
  using ForwardCall::ForwardCall;

  bool is_in_place = false;
  std::int64_t reals = 0;          // In an element.
  std::optional<Reducer> reducer;  // For a predefined operator.
  std::vector<Words> operands;     // For a user's: in and inout of each of its calls, packed.
};

// A user's operator may have been freed and made again, so only the predefined ones are told apart.
CallSignature signature_of(const char* function, int count, MPI_Datatype type, MPI_Op op,
                           Root root) {
  const int code = op == MPI_SUM    ? 1
                   : op == MPI_PROD ? 2
                   : op == MPI_MIN  ? 3
                   : op == MPI_MAX  ? 4
                                    : 0;
  return {function,
          {{{"count", count},
            type_argument(*reals_of(type)),
            {"operator (sum 1, product 2, minimum 3, maximum 4, others 0)", code},
            {root ? "root" : nullptr, root.value_or(0)}}}};
}

void reduce_by_predefined(const ReduceArguments& arguments, Operand operand, ReductionCall& call) {
  const Reals& reals = *reals_of(operand.type);
  if (!reals.fill_the_type()) refuse_passive_fields();
  if (reals.has_complex && arguments.op != MPI_SUM) {
    throw UsageError(MPI_ERR_OP,
                     "of the predefined operators only MPI_SUM has an adjoint for complex numbers; "
                     "make one with AMPI_Op_create_NT");
  }
  Reducer& reducer = call.reducer.emplace(arguments.state, arguments.op, arguments.root,
                                          arguments.count * reals.count);
  if (arguments.op == MPI_SUM && reals.is_predefined) return arguments.of_passives(operand);

  const RealArray in({operand.input, arguments.count, operand.type});
  const RealArray out(
      {operand.output, arguments.gets_result() ? arguments.count : 0, operand.type});
  Words copy;
  const double* const own = in.read(copy);
  const bool is_direct = operand.input != operand.output && out.in_place() != nullptr;
  const Words scratch(is_direct ? 0 : out.size());
  double* const result = is_direct ? out.in_place() : scratch.data();
  reducer.reduce(own, result);
  reducer.linearise(own, result);
  if (!is_direct) out.write(result);
}

void reduce_keeping_operands(const ReduceArguments& arguments, Operand operand,
                             ReductionCall& call) {
  reduce_by_user(arguments.state, {&operand, 1}, arguments.count, arguments.root,
                 [&](auto in, auto inout, int length) {
                   for (void* const buffer : {in[0], inout[0]}) {
                     const Typed data{buffer, length, operand.type};
                     data.pack(call.operands.emplace_back(Words::for_bytes(data.bytes())).bytes());
                   }
                   check(MPI_Reduce_local(in[0], inout[0], length, operand.type, arguments.op));
                 });
}

int forward(const char* function, Operand operand, int count, MPI_Op op, Root root, MPI_Comm comm) {
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    const ReduceArguments arguments{state, count, op, root};
    const bool is_in_place = operand.input == MPI_IN_PLACE;
    operand.type = plain_numbers_type(operand.type);
    operand = arguments.checked(operand);
    auto call = std::make_shared<ReductionCall>(
        signature_of(function, count, operand.type, op, root), state);
    call->is_in_place = is_in_place;
    call->reals = reals_of(operand.type)->count;
    if (call->reals == 0) {
      arguments.of_passives(operand);
    } else {
      (is_differentiable(op) ? reduce_by_predefined : reduce_keeping_operands)(arguments, operand,
                                                                               *call);
    }
    push(std::move(call));
  });
}

void reverse_predefined(const ReduceArguments& arguments, Operand adjoints,
                        const Reducer& reducer) {
  const RealArray in({adjoints.input, arguments.count, adjoints.type});
  const RealArray out(
      {adjoints.output, arguments.gets_result() ? arguments.count : 0, adjoints.type});
  Words copy;
  const Words increments(in.size());
  reducer.reverse(1, out.read(copy), increments.data());
  out.zero();
  in.add(increments.data());
}

// The steps of reduce_by_user, last first.
void reverse_by_user(const ReduceArguments& arguments, MPI_Datatype type, Operand adjoints,
                     TLM_userFunctionF* derivative, std::vector<Words>& operands) {
  const Communicator& comm = arguments.state->comm();
  const int last = comm.size() - 1;
  const Slices slices(comm, arguments.count, arguments.root);
  const int length = slices.own_count();
  const Temporaries adjoint_room(length, adjoints.type, comm.size());
  const Temporaries value_room(length, type, 2);
  const TypedBlocks blocks(adjoint_room.first, comm.size());
  const TypedBlocks values(value_room.first, 2);

  move_adjoints(comm, slices.collecting(), RealBlocks(blocks[last]),
                RealBlocks(slices.of_output(adjoints)));
  for (int sender = 0; !operands.empty(); ++sender) {
    for (const int operand : {1, 0}) {
      values[operand].unpack(operands.back().bytes(), operands.back().byte_count());
      operands.pop_back();
    }
    int count = length;
    derivative(values[0].buffer, blocks[sender].buffer, values[1].buffer, blocks[last].buffer,
               &count, &type, &adjoints.type);
  }
  move_adjoints(comm, slices.spreading(), RealBlocks(slices.of_input(adjoints)),
                RealBlocks(blocks));
}

int reverse(const char* function, MPI_Datatype type, Operand adjoints, int count, MPI_Op op,
            TLM_userFunctionF* derivative, Root root, MPI_Comm comm) {
  return in_reverse(function, [&] {
    type = plain_numbers_type(type);
    const CallSignature signature = signature_of(function, count, type, op, root);
    const auto call = matching<ReductionCall>(signature, comm);
    if (reals_of(type)->count != call->reals) refuse_mismatch(signature, "their datatypes differ");
    if (call->reals == 0) return pop();

    const ReduceArguments arguments{call->state, count, op, root};
    adjoints.type = plain_numbers_type(adjoints.type);
    if (call->is_in_place) adjoints.input = MPI_IN_PLACE;
    adjoints = arguments.checked(adjoints);
    if (call->reducer && reals_of(adjoints.type)->count != call->reals)
      refuse_mismatch(signature, "the adjoints' datatype has another number of real numbers");
    if (!call->reducer && derivative == nullptr)
      throw UsageError(MPI_ERR_OP,
                       "only a sum, product, minimum or maximum has an adjoint of its own; for "
                       "this operator, pass one as uopb");
    pop();
    call->state->run([&] {
      if (call->reducer) return reverse_predefined(arguments, adjoints, *call->reducer);
      reverse_by_user(arguments, type, adjoints, derivative, call->operands);
    });
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

#define ICC_FORWARD_REDUCTIONS(prefix)                                                       \
  int prefix##Reduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op,    \
                     int root, MPI_Comm comm) {                                              \
    return forward(__func__, {sbuf, rbuf, datatype}, count, op, root, comm);                 \
  }                                                                                          \
  int prefix##Allreduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op, \
                        MPI_Comm comm) {                                                     \
    return forward(__func__, {sbuf, rbuf, datatype}, count, op, {}, comm);                   \
  }

ICC_FORWARD_REDUCTIONS(FW_AMPI_)
ICC_FORWARD_REDUCTIONS(FWS_AMPI_)

// The program may have overwritten its values, so the forward call has kept what is needed of them.
int BWS_AMPI_Reduce(void* /*sbuf*/, void* sbufb, void* /*rbuf*/, void* rbufb, int count,
                    MPI_Datatype datatype, MPI_Datatype datatypeb, MPI_Op op,
                    TLM_userFunctionF* uopb, int root, MPI_Comm comm) {
  return reverse(__func__, datatype, {sbufb, rbufb, datatypeb}, count, op, uopb, root, comm);
}

int BWS_AMPI_Allreduce(void* /*sbuf*/, void* sbufb, void* /*rbuf*/, void* rbufb, int count,
                       MPI_Datatype datatype, MPI_Datatype datatypeb, MPI_Op op,
                       TLM_userFunctionF* uopb, MPI_Comm comm) {
  return reverse(__func__, datatype, {sbufb, rbufb, datatypeb}, count, op, uopb, {}, comm);
}
