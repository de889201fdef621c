#!/bin/bash
# Compiles with the given flags, and prints the time of the program alone.
set -e
export LC_ALL=C
cc "$@" -o kernel examples/flags/kernel.c -lm
TIMEFORMAT='seconds = %R'
{ time ./kernel > /dev/null; } 2>&1
