// How the drop-in gets libicc's copy of its body.
#include "icc/backend/body.h"
#include "icc/cpp/bridge.h"

bool iCC_detail_drop_in(void* body, long size) {
  if (size != sizeof(icc::core::Body)) return false;
  *static_cast<icc::core::Body*>(body) = icc::core::own_body();
  return true;
}
