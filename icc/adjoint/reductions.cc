// AMPI_Reduce and AMPI_Allreduce, in reverse and tangent mode.
#include "icc/adjoint/reductions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/action.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

class ReductionAction : public Action {
 public:
  ReductionAction(AMPI_CallCode call, Reducer reducer)
      : Action(call), reducer_(std::move(reducer)) {}

  void reverse(int width, const double* outputs, double* inputs) override {
    reducer_.state().run([&] { reducer_.reverse(width, outputs, inputs); });
  }
  void tangent(int width, const double* inputs, double* outputs) override {
    reducer_.state().run([&] { reducer_.tangent(width, inputs, outputs); });
  }
  void replay(const double* inputs, double* outputs) override {
    reducer_.state().run([&] {
      reducer_.reduce(inputs, outputs);
      reducer_.linearise(inputs, outputs);
    });
  }

 private:
  Reducer reducer_;
};

iCC_g_Datatype icc_type_for(MPI_Datatype type) {
  const core::Meaning& meaning = type_of(type).meaning;
  const auto [family, size] = meaning.value;
  if (meaning.is_pair() || (size != 4 && size != 8)) return iCC_g_DATATYPE_NULL;
  if (family == core::Family::real) return size == 8 ? iCC_g_DOUBLE : iCC_g_FLOAT;
  if (family == core::Family::c_signed) return size == 8 ? iCC_g_LONG : iCC_g_INT;
  return iCC_g_DATATYPE_NULL;
}

int reduce_on_host(void* input, void* output, int count, MPI_Datatype type, MPI_Op op, Root root,
                   MPI_Comm comm) {
  return root ? MPI_Reduce(input, output, count, type, op, *root, comm)
              : MPI_Allreduce(input, output, count, type, op, comm);
}

}  // namespace

void refuse_passive_fields() {
  throw UsageError(MPI_ERR_OP,
                   "a predefined operator cannot take a type with passive fields; make one with "
                   "AMPI_Op_create_NT");
}

void ReduceArguments::of_passives(Operand operand) const {
  state->verify_activity(false);
  const auto [input, output, type] = operand;
  void* const send = input == output && gets_result() ? MPI_IN_PLACE : input;
  if (iCC_g_Datatype number = icc_type_for(type); number != nullptr && is_differentiable(op)) {
    return reduce_on_icc(state->comm(), send, output, count, number, op, root);
  }
  check(reduce_on_host(send, output, count, type, op, root, state->host()));
}

void ReduceArguments::of_actives(Operand operand) const {
  if (!is_differentiable(op)) return of_actives_by_user(operand);
  state->verify_activity(true);
  const ActiveData in({operand.input, count, operand.type});
  const ActiveData out({operand.output, gets_result() ? count : 0, operand.type});
  if (in.has_passive_fields()) refuse_passive_fields();
  const Words own(in.actives());
  const Words result(out.actives());
  tool().read(in.elements(), own.data());
  Reducer reducer(state, op, root, in.actives());
  reducer.reduce(own.data(), result.data());
  if (!is_recording()) return tool().write(out.elements(), result.data());
  reducer.linearise(own.data(), result.data());
  record(std::make_unique<ReductionAction>(root ? AMPI_REDUCE : AMPI_ALLREDUCE, std::move(reducer)),
         in.elements(), out.elements(), result.data());
}

void ReduceArguments::of_actives_by_user(Operand operand) const {
  const int index = userDefinedOpIdx(op);
  if (isUserDefinedOp(index) == 0) {
    throw UsageError(
        MPI_ERR_OP,
        "the operator has no derivative; use MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX or one "
        "from AMPI_Op_create_NT");
  }
  MPI_User_function* const function = getUOpData()->functions[index];
  reduce_by_user(state, {&operand, 1}, count, root, [&](auto in, auto inout, int length) {
    function(in[0], inout[0], &length, &operand.type);
  });
}

template <typename Number>
void ReduceArguments::of_tangents_as(Operand values, Operand tangents) const {
  const auto widened = [&](const void* numbers) {
    return std::vector<double>(static_cast<const Number*>(numbers),
                               static_cast<const Number*>(numbers) + count);
  };
  const std::vector<double> own = widened(values.input);
  std::vector<double> result(gets_result() ? count : 0);
  std::vector<double> result_tangent(result.size());
  Reducer reducer(state, op, root, count);
  reducer.reduce(own.data(), result.data());
  reducer.linearise(own.data(), result.data());
  reducer.tangent(1, widened(tangents.input).data(), result_tangent.data());
  std::ranges::copy(result, static_cast<Number*>(values.output));
  std::ranges::copy(result_tangent, static_cast<Number*>(tangents.output));
}

void ReduceArguments::of_tangents(Operand values, Operand tangents,
                                  TLM_userFunctionF* derivative) const {
  if (op == MPI_SUM) {
    of_passives(values);
    return of_passives(tangents);
  }
  if (is_differentiable(op) && icc_type_for(values.type) == icc_type_for(tangents.type)) {
    if (icc_type_for(values.type) == iCC_g_DOUBLE) return of_tangents_as<double>(values, tangents);
    if (icc_type_for(values.type) == iCC_g_FLOAT) return of_tangents_as<float>(values, tangents);
  }
  if (derivative == nullptr) {
    throw UsageError(MPI_ERR_OP, "the operator has no derivative for this type; pass one as uopd");
  }
  reduce_by_user(
      state, std::array{values, tangents}, count, root, [&](auto in, auto inout, int length) {
        derivative(in[0], in[1], inout[0], inout[1], &length, &values.type, &tangents.type);
      });
}

namespace {

int reduce(const char* function, Operand operand, int count, MPI_Op op, Root root, MPI_Comm comm) {
  if (is_left_to_host(comm)) {
    return reduce_on_host(operand.input, operand.output, count, plain_type_of(operand.type), op,
                          root, comm);
  }
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    const ReduceArguments call{state, count, op, root};
    if (is_active(operand.type)) return call.of_actives(call.checked(operand));
    call.of_passives(call.checked(operand));
  });
}

int reduce_tangents(const char* function, Operand values, Operand tangents, int count, MPI_Op op,
                    TLM_userFunctionF* derivative, Root root, MPI_Comm comm) {
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    const ReduceArguments call{state, count, op, root};
    values.type = plain_numbers_type(values.type);
    tangents.type = plain_numbers_type(tangents.type);
    if (values.input == MPI_IN_PLACE) tangents.input = MPI_IN_PLACE;
    call.of_tangents(call.checked(values), call.checked(tangents), derivative);
  });
}

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Reduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
                MPI_Comm comm) {
  return reduce(__func__, {sbuf, rbuf, datatype}, count, op, root, comm);
}

int AMPI_Allreduce(void* sbuf, void* rbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm) {
  return reduce(__func__, {sbuf, rbuf, datatype}, count, op, {}, comm);
}

int TLS_AMPI_Reduce(void* sbuf, void* shadowsbuf, void* rbuf, void* shadowrbuf, int count,
                    MPI_Datatype datatype, MPI_Datatype shadowdatatype, MPI_Op op,
                    TLM_userFunctionF* uopd, int root, MPI_Comm comm) {
  return reduce_tangents(__func__, {sbuf, rbuf, datatype}, {shadowsbuf, shadowrbuf, shadowdatatype},
                         count, op, uopd, root, comm);
}

int TLS_AMPI_Allreduce(void* sbuf, void* shadowsbuf, void* rbuf, void* shadowrbuf, int count,
                       MPI_Datatype datatype, MPI_Datatype shadowdatatype, MPI_Op op,
                       TLM_userFunctionF* uopd, MPI_Comm comm) {
  return reduce_tangents(__func__, {sbuf, rbuf, datatype}, {shadowsbuf, shadowrbuf, shadowdatatype},
                         count, op, uopd, {}, comm);
}
