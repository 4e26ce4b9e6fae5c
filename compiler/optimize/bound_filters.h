#pragma once

#include "compiler/plan/stages.h"

namespace millrace::optimize {

/// Gives each scan of files that goes straight into filters a test of whether they could keep any row of a partition or
/// a row group, so that the others are never read. One that may be of a collection also gets conditions for its server.
///
/// Ensures: the same rows come out. Rows that are passed over can no longer fail a filter.
/// A filter that prints, counts or rejects sees every row, and so does any before it.
void boundFilters(tree::Program& program, plan::Stage& stage);

}  // namespace millrace::optimize
