/* A path that programs written for the original library include. */
#include "../ampi.h"
