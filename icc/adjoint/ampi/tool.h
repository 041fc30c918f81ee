/* What an AD tool gives Adjoinable MPI, and what it gets back.
 *
 * To the tool, each active call is an external function from some of its elements to others: an
 * action. The tool keeps the action on its tape, and runs it in each sweep. */
#ifndef AMPI_TOOL_H
#define AMPI_TOOL_H

#include <stddef.h>

#include "types.h"

/* NOLINTBEGIN: this is C, and Adjoinable MPI fixed its names. */
AMPI_BEGIN_DECLARATIONS

typedef struct AMPI_Action_S AMPI_Action;

/* Neighbouring active elements. */
typedef struct {
  void* first;
  size_t count;
  int is_float;
} AMPI_Run;

/* Arrays of values or derivatives hold the elements of all the runs, in order. */
typedef struct {
  const AMPI_Run* runs;
  size_t run_count;
  size_t element_count;
} AMPI_Elements;

typedef struct {
  /* The bytes of an element of AMPI_ADOUBLE, and of AMPI_AFLOAT. */
  size_t double_size, float_size;
  size_t alignment; /* Of an element of AMPI_ADOUBLE. */

  int (*is_recording)(void);

  void (*read)(AMPI_Elements elements, double* values);

  /* Makes the elements constants with these values. */
  void (*write)(AMPI_Elements elements, const double* values);

  /* Puts the action on the tape, which then owns it, and gives the outputs these values as new
   * variables. Either list may be empty. An element may be in both, or twice among the inputs. */
  void (*record)(AMPI_Action* action, AMPI_Elements inputs, AMPI_Elements outputs,
                 const double* values);

  /* Begin and end the lives of temporaries in raw memory, for user operators. */
  void (*construct)(AMPI_Elements elements);
  void (*destroy)(AMPI_Elements elements);
} AMPI_Tool;

/* Replaces the default, the built-in tape or plain numbers, or with null restores it. It changes
 * AMPI_ADOUBLE and AMPI_AFLOAT, so call it before deriving types from those. The struct is copied.
 */
int AMPI_Tool_attach(const AMPI_Tool* tool);

/* ---- Sweeps. They communicate, so all ranks make the same sweep with the same width. Element i
 * has its `width` derivatives at [i * width]. Each function overwrites its last array, and returns
 * an MPI code. */

/* Last action first. The tool zeroes the outputs' adjoints, and then adds to the inputs'. */
int AMPI_Action_reverse(AMPI_Action* action, int width, const double* output_adjoints,
                        double* input_increments);

/* First action first, for tools that run their tape forwards. Replay moves the action to a new
 * point. */
int AMPI_Action_tangent(AMPI_Action* action, int width, const double* input_tangents,
                        double* output_tangents);
int AMPI_Action_replay(AMPI_Action* action, const double* input_values, double* output_values);

void AMPI_Action_free(AMPI_Action* action);

AMPI_END_DECLARATIONS
/* NOLINTEND */

#endif /* AMPI_TOOL_H */
