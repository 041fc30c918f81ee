/* A path that programs written for the original library include, Fortran ones too. One library
 * serves every configuration, so a program that wants AMPI_FORTRANCOMPATIBLE defines it itself. */
