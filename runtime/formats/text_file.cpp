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
}

}  // namespace millrace::rt
