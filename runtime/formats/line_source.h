#pragma once

#include <memory>

#include "runtime/abi/source.h"

namespace millrace::rt {

class InputFiles;

/// Its morsels give a FieldsView of one column: every line, blank ones too, without its LF or CRLF.
[[nodiscard]] std::unique_ptr<Source> openLines(std::shared_ptr<InputFiles> files);

}  // namespace millrace::rt
