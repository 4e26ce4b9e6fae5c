#include "runtime/formats/text_input.h"

#include <algorithm>

#include "runtime/formats/quote_state.h"
#include "runtime/formats/record_reader.h"
#include "runtime/storage/converted_input.h"

namespace millrace::rt {

namespace {

/// Changes each carriage return outside quotes to a newline, and drops a newline that follows one.
class ReturnsAsNewlines final : public ConvertedInput {
 public:
  ReturnsAsNewlines(std::shared_ptr<RewindableInput> source, const std::string& name, const ReadOptions& options)
      : ConvertedInput(std::move(source), name),
        quotes_(options.quote, options.separator ? std::string(1, *options.separator) : std::string(kUsualSeparators)) {
  }

 private:
  void convert(std::string_view& from, std::span<char>& into) override {
    for (; !from.empty() && !into.empty(); from.remove_prefix(1)) {
      const char byte = from.front();
      quotes_.pass(byte);
      if (!std::exchange(endedLine_, byte == '\r' && !quotes_.isInQuotes()) || byte != '\n') {
        into.front() = endedLine_ ? '\n' : byte;
        into = into.subspan(1);
      }
    }
  }
  void finish(std::string_view /*rest*/, std::span<char>& /*into*/) override {}

  QuoteState quotes_;
  bool endedLine_ = false;
};

}  // namespace

bool hasOnlyReturns(Input& input, const std::string& name) {
  constexpr std::size_t kLongLine = std::size_t{64} << 10;
  RecordReader reader(input, name);
  const std::string_view line = reader.peekLine(kLongLine);
  const bool hasNewline = line.size() + (reader.window().addedNewline() ? 1 : 0) < reader.window().size();
  return !hasNewline && line.contains('\r') && !line.contains('\0');
}

std::shared_ptr<RewindableInput> openRewindable(const Reading& reading, const FileRead& file) {
  auto input = std::make_shared<RewindableInput>(reading.open(file));
  if ((file.format != Format::Csv && file.format != Format::Tsv) || !hasOnlyReturns(*input, file.name)) return input;
  input->stopKeeping();
  return std::make_shared<RewindableInput>(
      std::make_shared<ReturnsAsNewlines>(std::move(input), file.name, reading.options));
}

}  // namespace millrace::rt
