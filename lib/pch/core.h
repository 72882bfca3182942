// Compiled once for the whole library, with -Db_pch=true.

#include <Eigen/Core>
#include <algorithm>
#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>
