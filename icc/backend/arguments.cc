#include "icc/backend/arguments.h"

#include "icc/mpi/types/signature.h"

namespace icc::core {

void refuse_buffer(const char* problem) { throw Failure(Code::null, problem); }

void refuse_null_array() {
  throw Failure(Code::argument,
                "an array of counts, displacements or types is null; pass one entry for each rank");
}

void Arguments::label_operator(Labels& labels, const HostOperator& op) {
  labels.operation = op.label();
  labels.left_to_host = !op.is_taken();
}

void Arguments::label_type(Labels& labels, Side side, MPI_Datatype type) {
  labels.types[static_cast<int>(side)].push_back(&signature_of(type));
}

}  // namespace icc::core
