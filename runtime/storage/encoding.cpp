#include "runtime/storage/encoding.h"

#include <algorithm>

#include "runtime/abi/error.h"
#include "runtime/storage/converted_input.h"

// The C library's, which is over twice as fast as the libiconv whose header the toolchain puts first.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** in, std::size_t* inLeft, char** out, std::size_t* outLeft);
int iconv_close(void* converter);
}
// NOLINTEND(readability-identifier-naming)

namespace millrace::rt {

namespace {

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter openConverter(const std::string& encoding) {
  // After a slash, iconv takes orders to drop or replace characters.
  const bool isName = !encoding.empty() && encoding.find_first_of({'/', '\0'}) == std::string::npos;
  if (isName) {
    void* converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) != -1) return {converter, iconv_close};
  }
  throw JobError(
      "unknown encoding " + showValue(encoding) +
      "\nhelp: the names are those of `iconv -l`, such as \"windows-1252\", \"gb18030\", \"shift_jis\" and \"utf-16\"");
}

class TranscodedInput final : public ConvertedInput {
 public:
  TranscodedInput(std::shared_ptr<Input> source, std::string encoding, std::string name)
      : ConvertedInput(std::move(source), std::move(name)), encoding_(std::move(encoding)) {}

 private:
  void convert(std::string_view& from, std::span<char>& into) override {
    if (from.empty()) return;
    char* in = const_cast<char*>(from.data());
    std::size_t inLeft = from.size();
    char* out = into.data();
    std::size_t outLeft = into.size();
    const bool isInvalid =
        iconv(converter_.get(), &in, &inLeft, &out, &outLeft) == static_cast<std::size_t>(-1) && errno == EILSEQ;
    from = {in, inLeft};
    if (isInvalid && out == into.data()) refuse(from);
    line_ += std::count(into.data(), out, '\n');
    into = {out, outLeft};
  }

  void finish(std::string_view rest, std::span<char>& into) override {
    if (!rest.empty()) refuse(rest);
    // Some encodings hold a letter back, in case an accent follows.
    char* out = into.data();
    std::size_t outLeft = into.size();
    iconv(converter_.get(), nullptr, nullptr, &out, &outLeft);
    into = {out, outLeft};
  }

  [[noreturn]] void refuse(std::string_view bytes) const {
    throw JobError(printable(name()) + ", line " + std::to_string(line_) + ": the bytes " +
                   showValue(bytes.substr(0, 4)) + " are not " + printable(encoding_) +
                   "\nhelp: give `encoding=` the one that the file was saved in");
  }

  std::string encoding_;
  Converter converter_ = openConverter(encoding_);
  std::int64_t line_ = 1;
};

}  // namespace

void requireEncoding(const std::string& encoding) { openConverter(encoding); }

std::shared_ptr<Input> transcode(std::shared_ptr<Input> input, const std::string& encoding, const std::string& name) {
  return std::make_shared<TranscodedInput>(std::move(input), encoding, name);
}

}  // namespace millrace::rt
