/* What libicc.so exports. */
{
  global:
    iCC_*;
  local:
    *;
};
