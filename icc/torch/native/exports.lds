/* What the package's library exports, for the package alone. */
{
  global:
    icc_torch_*;
  local:
    *;
};
