#include "runtime/formats/text_file.h"

#include "runtime/formats/field_decoder.h"
#include "runtime/formats/layouts.h"
#include "runtime/formats/text_input.h"

namespace millrace::rt {

TextFile::TextFile(const Reading& reading, FileRead planned, std::size_t bytesAhead) : read(std::move(planned)) {
  const auto rewindable = openRewindable(reading, read);
  input = rewindable;
  auto [found, reader] = openRows(*input, reading, read);
  rewindable->readAhead(bytesAhead);
  rewindable->stopKeeping();
  layout = std::move(found);
  givesFields = !hasDocuments(read.format) && !FieldDecoder::isNeeded(reading, read);
  // Nothing in BSON shows where a document starts but the one before it.
  if (read.format != Format::Bson) size = input->size();
  rowsBegin = nextClaim = nextRecord = reader->window().offsetAt(reader->position());
  nextLine = reader->nextLine();
  if (!size) unclaimed.copyTail(reader->window(), reader->position());
  claimsEnd = size.value_or(kNever);
}

void TextFile::keepTo(FileSpan& wanted) {
  if (!size) {
    if (wanted.begin != 0) claimsEnd = 0;
    return;
  }
  span = &wanted;
  claimsEnd = std::min(*size, span->end);
  if (span->begin <= rowsBegin) span->from = {.offset = rowsBegin, .line = nextLine};
  nextClaim = std::max(rowsBegin, span->begin);
  span->to = span->from;
  isAdrift = !span->from;
  if (isAdrift) {
    // Only the careful guess is likely to be right, and no line here is the file's first.
    hasQuotedNewlines = true;
    ++nextLine;
    return;
  }
  nextRecord = span->from->offset;
  nextLine = span->from->line;
  recordCount = span->from->record;
}

}  // namespace millrace::rt
