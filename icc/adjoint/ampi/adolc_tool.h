// Makes ADOL-C the AD tool of any C++ program that includes it, before or after ampi/ampi.h. Each
// action is an external function on its tape.
//
// Programs need not have ADOL-C, so nothing here includes it. Its names are looked up when these
// templates are instantiated, which compilers do at the end of the file. This is C++11.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <vector>

#include "tool.h"

bool isTaping();  // NOLINT: ADOL-C's. With no arguments, it cannot be looked up late.

// Passes for a T, and makes a call look in the global namespace once `Unknown` is known.
template <typename T, typename Unknown>
struct AMPI_LateArgument {
  operator T() const { return value; }
  T value;
};

namespace icc {
namespace adjoint {
namespace detail {

// The part of the tool that needs none of ADOL-C's types. Its layout never changes.
struct AdolcSupport {
  // AMPI_Init attaches this tool, unless the program has another.
  void (*offer)(const AMPI_Tool* tool);

  // Keeps an action under the next serial number, and writes that into two ints.
  void (*keep)(AMPI_Action* action, std::size_t elements, int* serial);
  void (*take)(std::uint64_t* first, std::uint64_t* end);  // Those kept since the last time.
  void (*release)(std::uint64_t first, std::uint64_t end);

  // What ADOL-C's sweeps call.
  int (*while_taping)(int, int*, int, double*, int, double*);
  int (*zos_forward)(int, int*, int, double*, int, double*);
  int (*fos_forward)(int, int*, int, double*, double*, int, double*, double*);
  int (*fov_forward)(int, int*, int, double*, int, double**, int, double*, double**);
  int (*fos_reverse)(int, int*, int, double*, int, double*, double*, double*);
  int (*fov_reverse)(int, int*, int, int, double**, int, double**, double*, double*);
};

[[gnu::visibility("default")]] const AdolcSupport& adolc_support();

template <typename Adouble>
class AdolcTool {
 public:
  static AMPI_Tool make() {
    AMPI_Tool tool = {};
    tool.double_size = tool.float_size = sizeof(Adouble);
    tool.alignment = alignof(Adouble);
    tool.is_recording = [] { return isTaping() ? 1 : 0; };
    tool.read = [](AMPI_Elements elements, double* values) {
      for_each(elements, [&](const Adouble& a, std::size_t i) { values[i] = a.getValue(); });
    };
    tool.write = [](AMPI_Elements elements, const double* values) {
      for_each(elements, [&](Adouble& a, std::size_t i) { a = values[i]; });
    };
    tool.record = [](AMPI_Action* action, AMPI_Elements inputs, AMPI_Elements outputs,
                     const double* values) {
      static AdolcTool& instance = *new AdolcTool;  // At exit ADOL-C may have gone first.
      instance.record(action, inputs, outputs, values);
    };
    tool.construct = [](AMPI_Elements elements) {
      for_each(elements, [](Adouble& a, std::size_t) { ::new (&a) Adouble(); });
    };
    tool.destroy = [](AMPI_Elements elements) {
      for_each(elements, [](Adouble& a, std::size_t) { a.~Adouble(); });
    };
    return tool;
  }

 private:
  using Callback = AMPI_LateArgument<decltype(AdolcSupport::while_taping), Adouble>;

  AdolcTool() {
    const AdolcSupport& support = adolc_support();
    function_ = reg_ext_fct(Callback{support.while_taping});
    function_->zos_forward_iArr = support.zos_forward;
    function_->fos_forward_iArr = support.fos_forward;
    function_->fov_forward_iArr = support.fov_forward;
    function_->fos_reverse_iArr = support.fos_reverse;
    function_->fov_reverse_iArr = support.fov_reverse;
    function_->user_allocated_mem = 1;
    function_->nestedAdolc = 0;  // Or each call would copy every live variable.
    function_->dp_x_changes = 0;
    function_->dp_y_priorRequired = 1;  // Staged outputs overwrite what a reverse sweep reads.
  }

  // Calls visit(element, position).
  template <typename Visit>
  static void for_each(AMPI_Elements elements, Visit visit) {
    std::size_t position = 0;
    for (const AMPI_Run* run = elements.runs; run != elements.runs + elements.run_count; ++run) {
      auto* const first = static_cast<Adouble*>(run->first);
      for (std::size_t i = 0; i < run->count; ++i) visit(first[i], position++);
    }
  }

  // Makes room for this many inputs and outputs together.
  void reserve(std::size_t count) {
    if (count <= staging_.size()) return;
    const std::size_t size = count > 2 * staging_.size() ? count : 2 * staging_.size();
    staging_.clear();
    ensureContiguousLocations(AMPI_LateArgument<std::size_t, Adouble>{size});
    staging_.resize(size);

    // No sweep needs both tangents and adjoints, so they share their arrays.
    numbers_.resize(4 * size);
    rows_.resize(2 * size);
    function_->dp_x = numbers_.data();
    function_->dp_y = function_->dp_x + size;
    function_->dp_X = function_->dp_Z = function_->dp_y + size;
    function_->dp_Y = function_->dp_U = function_->dp_X + size;
    function_->dpp_X = function_->dpp_Z = rows_.data();
    function_->dpp_Y = function_->dpp_U = function_->dpp_X + size;
  }

  // ADOL-C takes no empty argument, so the inputs and the outputs each end with a spare element.
  void record(AMPI_Action* action, AMPI_Elements inputs, AMPI_Elements outputs,
              const double* values) {
    const std::size_t n = inputs.element_count + 1, m = outputs.element_count + 1;
    int serial[2];
    adolc_support().keep(action, n + m, serial);
    reserve(n + m);
    Adouble* const x = staging_.data();
    Adouble* const y = x + n;
    for_each(inputs, [&](const Adouble& input, std::size_t i) { x[i] = input; });
    call_ext_fct(function_, 2, serial, static_cast<int>(n), x, static_cast<int>(m), y);
    y[m - 1].setValue(0);
    for_each(outputs, [&](Adouble& output, std::size_t i) {
      y[i].setValue(values[i]);
      output = y[i];
    });
  }

  decltype(reg_ext_fct(Callback{})) function_;

  // An external function's arguments must have neighbouring locations, so they are copied here.
  std::vector<Adouble> staging_;

  // ADOL-C's own work arrays are too short unless all calls have the same shape.
  std::vector<double> numbers_;
  std::vector<double*> rows_;
};

// Declaring adouble here would clash with other libraries' classes of that name. So it is found as
// the type of a field of ADOL-C's checkpoints, and without ADOL-C the second overload is chosen.
template <
    typename File,
    typename Pointer = decltype(reg_timestep_fct(AMPI_LateArgument<std::nullptr_t, File>{})->adp_x)>
void offer_adolc(int /*preferred*/) {
  const AMPI_Tool tool = AdolcTool<typename std::remove_pointer<Pointer>::type>::make();
  adolc_support().offer(&tool);
}

template <typename File>
void offer_adolc(long /*otherwise*/) {}

template <typename File>
bool offer_adolc_if_included() {
  offer_adolc<File>(0);
  return true;
}

namespace {
struct ThisFile;
[[gnu::unused]] const bool kHasLookedForAdolc = offer_adolc_if_included<ThisFile>();
}  // namespace

}  // namespace detail
}  // namespace adjoint
}  // namespace icc
