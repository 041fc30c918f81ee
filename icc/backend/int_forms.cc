// The bodies of MPI's collectives with int counts.
#include "icc/backend/dispatch.h"

#define ICC_MOVEMENT(Name, name, NAME, parameters, arguments, ...) \
  ICC_BODY(PMPI_##Name, any_form::name, parameters, arguments, (), __VA_ARGS__)
#define ICC_REDUCTION(Name, name, NAME, parameters, arguments, ...) \
  ICC_BODY(PMPI_##Name, any_form::name, parameters, arguments, (, op, type), __VA_ARGS__)

namespace icc::core::int_form {

constinit const Collectives kCollectives = {ICC_INT_FORMS(ICC_MOVEMENT, ICC_REDUCTION)};

}  // namespace icc::core::int_form
