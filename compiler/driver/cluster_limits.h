#pragma once

#include "compiler/diagnostics/diagnostics.h"
#include "compiler/driver/constants.h"
#include "compiler/plan/stages.h"

namespace millrace {

/// Reports what a cluster cannot do. A path that is known only when the job runs is refused then.
void refuseForCluster(const plan::Plan& plan, const plan::Schedule& schedule, Constants& constants,
                      Diagnostics& diagnostics);

}  // namespace millrace
