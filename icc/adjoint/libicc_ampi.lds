/* What libicc_ampi.so exports. */
{
  global:
    AMPI_*;
    TLS_AMPI_*;
    BK_AMPI_*;
    FW_AMPI_*; FWS_AMPI_*; BW_AMPI_*; BWS_AMPI_*; ADTOOL_AMPI_Turn;
    /* Fortran's */
    ampi_*_; tls_ampi_*_; fw_ampi_*_; fws_ampi_*_; bw_ampi_*_; bws_ampi_*_; adtool_ampi_turn_;
    active_types_;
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
      icc::adjoint::detail::adolc_support*;
      icc::adjoint::detail::record*;
      icc::adjoint::detail::use_tape*;
    };
  local:
    *;
};
