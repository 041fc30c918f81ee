// The bodies of MPI's collectives with 64-bit counts.
#include "icc/backend/dispatch.h"

#define ICC_MOVEMENT(Name, name, NAME, parameters, arguments, ...) \
  ICC_BODY(PMPI_##Name##_c, any_form::name, parameters, arguments, (), __VA_ARGS__)
#define ICC_REDUCTION(Name, name, NAME, parameters, arguments, ...) \
  ICC_BODY(PMPI_##Name##_c, any_form::name, parameters, arguments, (, op, type), __VA_ARGS__)

namespace icc::core::large_form {

constinit const Collectives kCollectives = {ICC_LARGE_FORMS(ICC_MOVEMENT, ICC_REDUCTION)};

}  // namespace icc::core::large_form
