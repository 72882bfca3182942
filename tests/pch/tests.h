// Compiled once for each of the larger test programs, with -Db_pch=true.

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <random>
#include <span>
