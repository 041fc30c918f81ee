/* What libicc_gmr.so exports. */
{
  global:
    gmr_*;
  local:
    *;
};
