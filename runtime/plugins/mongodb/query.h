#pragma once

#include <set>
#include <string>

#include "runtime/columns/reading.h"
#include "runtime/plugins/mongodb/document.h"

namespace millrace::rt::mongo {

/// What a `read` asks the server for. It may bring more fields and documents than the job needs, but never fewer.
struct Query {
  /// `sampled` has the names in the first documents.
  Query(const Reading& reading, const std::set<std::string>& sampled);

  Document filter;
  Document projection;
  /// The fields in the filter.
  std::set<std::string> filtered;
};

}  // namespace millrace::rt::mongo
