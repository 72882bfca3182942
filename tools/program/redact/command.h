#pragma once

#include "redact/options.h"

namespace speechprivacy::redact {

// Redacts every recording that it can, and returns whether that was all of them.
// Throws as make_plan does.
bool run(const Options& options);

}  // namespace speechprivacy::redact
