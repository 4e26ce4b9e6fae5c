#include "runtime/formats/line_source.h"

#include "runtime/formats/file_format.h"
#include "runtime/formats/text_source.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

std::unique_ptr<Source> openLines(std::shared_ptr<InputFiles> files) {
  for (std::size_t i = 0; i < files->size(); ++i) requireUncompressed(files->path(i));
  return openText(std::move(files), [](const std::string&, RecordReader&) {
    return RowLayout{.dialect = {.allowsLoneReturns = true, .keepsBlankRows = true}, .usedFields = {0}};
  });
}

}  // namespace millrace::rt
