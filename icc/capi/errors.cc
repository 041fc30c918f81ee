#include "icc/capi/errors.h"

#include <array>
#include <cstdio>

#include "icc/mpi/errors.h"

namespace icc::core {
namespace {

struct Meaning {
  Code code;
  long public_code;
  const char* text;
};

constexpr auto kMeanings = std::to_array<Meaning>({
    {Code::ok, iCC_g_OK, "success"},
    {Code::null, iCC_g_ERROR_NULL, "a required pointer is null"},
    {Code::comm_null, iCC_g_ERROR_COMM_NULL, "the communicator is null"},
    {Code::group_null, iCC_g_ERROR_GROUP_NULL, "the group is null"},
    {Code::group_empty, iCC_g_ERROR_GROUP_EMPTY, "members are taken from an empty group"},
    {Code::op_null, iCC_g_ERROR_OP_NULL, "the operator is null"},
    {Code::datatype_null, iCC_g_ERROR_DATATYPE_NULL, "the datatype is null"},
    {Code::datatype_mismatch, iCC_g_ERROR_DATATYPE_MISMATCH,
     "the operator is not for this datatype"},
    {Code::intercommunicator, iCC_g_ERROR_INTERCOMMUNICATOR,
     "the call needs the other kind of communicator"},
    {Code::root, iCC_g_ERROR_ROOT, "the root is out of range"},
    {Code::mypos, iCC_g_ERROR_MYPOS, "a rank is out of range or repeated"},
    {Code::membership, iCC_g_ERROR_MEMBERSHIP, "the group is no subset of the communicator's"},
    {Code::no_initialization, iCC_g_ERROR_NO_INITIALIZATION, "the library is not initialised"},
    {Code::malloc, iCC_g_ERROR_MALLOC, "out of memory"},
    {Code::unequal_counts, iCC_g_ERROR_UNEQUAL_COUNTS, "the sizes sent and received differ"},
    {Code::block_size, iCC_g_ERROR_BLOCK_SIZE, "a mesh shape or segment size does not fit"},
    {Code::count, iCC_g_ERROR_COUNT, "a count is negative or too large"},
    {Code::setting, iCC_g_ERROR_SETTING, "an ICC_ setting is bad"},
    {Code::mismatch, iCC_g_ERROR_MISMATCH, "the ranks disagree about a call"},
    {Code::timeout, iCC_g_ERROR_TIMEOUT, "a call outlasted its time limit"},
    {Code::transport, iCC_g_ERROR_TRANSPORT, "the host MPI failed"},
    {Code::argument, iCC_g_ERROR_ARGUMENT, "an argument is bad"},
    {Code::limit, iCC_g_ERROR_LIMIT, "one of the library's limits is reached"},
});

constexpr bool codes_agree() {
  for (const Meaning& meaning : kMeanings) {
    if (static_cast<long>(meaning.code) != meaning.public_code) return false;
  }
  return true;
}
static_assert(codes_agree());

// Of fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 1024> detail{};

}  // namespace

void fail(Code code, const std::string& message) { throw Failure(code, message); }

void fail_null(const char* parameter) {
  fail(Code::null, std::string(parameter) + " is null; pass a valid address");
}

void fail_rank(Code code, const char* parameter, long rank, int size) {
  fail(code, std::string(parameter) + " is " + std::to_string(rank) + "; pass a rank from 0 to " +
                 std::to_string(size - 1));
}

long report_exception(const char* function) noexcept {
  const mpi::Cause cause = mpi::cause_of(std::current_exception());
  std::snprintf(detail.data(), detail.size(), "%s: %s", function, cause.message);
  return static_cast<long>(cause.code);
}

}  // namespace icc::core

const char* iCC_g_Error_string(long code) {
  for (const auto& meaning : icc::core::kMeanings) {
    if (meaning.public_code == code) return meaning.text;
  }
  return "unknown error code";
}

const char* iCC_g_Error_detail() { return icc::core::detail.data(); }
