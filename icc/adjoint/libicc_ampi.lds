/* What libicc_ampi.so exports. */
{
  global:
    AMPI_*;
    TLS_AMPI_*;
    BK_AMPI_*;
    getDTypeData; releaseDTypeData; addDTypeData; derivedTypeIdx; isDerivedType;
    getUOpData; releaseUOpData; addUOpData; userDefinedOpIdx; isUserDefinedOp;
    extern "C++" {
      /* Not Tape::*, which would take in Tape::State. */
      icc::adjoint::Tape::Tape*;
      icc::adjoint::Tape::?Tape*;
      icc::adjoint::Tape::input*;
      icc::adjoint::Tape::stop*;
      icc::adjoint::Tape::resume*;
      icc::adjoint::Tape::adjoint*;
      icc::adjoint::Tape::reverse*;
      icc::adjoint::Tape::zero_adjoints*;
      icc::adjoint::detail::record*;
      icc::adjoint::detail::use_tape*;
    };
  local:
    *;
};
