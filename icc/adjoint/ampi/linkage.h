/* Brackets the declarations that libicc_ampi.so exports. */
#ifndef AMPI_LINKAGE_H
#define AMPI_LINKAGE_H

#ifdef __cplusplus
#define AMPI_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)") extern "C" {
#define AMPI_END_DECLARATIONS \
  }                           \
  _Pragma("GCC visibility pop")
#else
#define AMPI_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)")
#define AMPI_END_DECLARATIONS _Pragma("GCC visibility pop")
#endif

#endif /* AMPI_LINKAGE_H */
