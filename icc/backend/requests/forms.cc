// The bodies of MPI's non-blocking and persistent collectives.
#include <functional>

#include "icc/backend/requests/offer.h"

// `operation` is `(, std::pair(op, type))` or `()`.
#define ICC_OFFER(name, parameters, operation, ...)                                         \
  [](ICC_LIST parameters, MPI_Request* request, RequestKind kind) {                         \
    static constexpr FormNames kNames{"i" #name, #name "_init", #name "_start"};            \
    const auto build = [&](CallBuilder<MpiArguments> call) {                                \
      call.build(any_form::name __VA_OPT__(, ) __VA_ARGS__);                                \
    };                                                                                      \
    return answer(                                                                          \
        {any_form::name, kNames, kind, comm, request, std::ref(build) ICC_LIST operation}); \
  },
#define ICC_MOVEMENT(Name, name, NAME, parameters, arguments, ...) \
  ICC_OFFER(name, parameters, (), __VA_ARGS__)
#define ICC_REDUCTION(Name, name, NAME, parameters, arguments, ...) \
  ICC_OFFER(name, parameters, (, std::pair(op, type)), __VA_ARGS__)

namespace icc::core {

namespace int_form {
constinit const Offers kOffers = {ICC_INT_FORMS(ICC_MOVEMENT, ICC_REDUCTION)};
}

namespace large_form {
constinit const Offers kOffers = {ICC_LARGE_FORMS(ICC_MOVEMENT, ICC_REDUCTION)};
}

}  // namespace icc::core
