#pragma once

// The morsels of CSV and of plain lines.
//
// A file is cut at fixed offsets, and a morsel owns the records that start in its bytes. Whether a newline ends a
// record depends on all the text before it, so load() guesses where the first one starts, and confirm() compares that
// with where the previous morsel's last record ended. A wrong guess costs a second scan and never changes a row.
//
// A stream has to be read in order anyway, so claim() cuts it exactly, and the rest is parallel just the same.

#include <functional>
#include <memory>
#include <string>

#include "runtime/abi/source.h"
#include "runtime/formats/record_reader.h"
#include "runtime/formats/row_layout.h"

namespace millrace::rt {

class InputFiles;

/// Reads what comes before the rows of the file at `path`, its byte order mark apart, and says how to cut them.
using ReadPreamble = std::function<RowLayout(const std::string& path, RecordReader& reader)>;

/// Its morsels give a FieldsView.
[[nodiscard]] std::unique_ptr<Source> openText(std::shared_ptr<InputFiles> files, ReadPreamble readPreamble);

}  // namespace millrace::rt
