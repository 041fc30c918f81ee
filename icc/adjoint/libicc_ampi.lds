/* What libicc_ampi.so exports. */
{
  global:
    AMPI_*;
    TLS_AMPI_*;
    BK_AMPI_*;
    getDTypeData; releaseDTypeData; addDTypeData; derivedTypeIdx; isDerivedType;
    getUOpData; releaseUOpData; addUOpData; userDefinedOpIdx; isUserDefinedOp;
    extern "C++" {
      icc::adjoint::Tape::*;
      icc::adjoint::detail::record*;
    };
  local:
    *;
};
