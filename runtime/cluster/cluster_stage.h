#pragma once

#include "runtime/cluster/coordinator.h"

namespace millrace::rt {

/// What runWholeStage() does, as rounds of tasks. Throws JobError.
void runOnCluster(Job& job, Cluster& cluster, const Stage& stage);

}  // namespace millrace::rt
