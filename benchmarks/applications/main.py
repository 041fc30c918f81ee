#!/usr/bin/env python3
"""The program behind //benchmarks:applications."""

import sys

import catalogue
import comparison

if __name__ == "__main__":
    sys.exit(comparison.main(catalogue.applications(), "openmpi", sys.argv[1:]))
