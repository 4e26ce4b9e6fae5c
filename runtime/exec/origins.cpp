#include "runtime/exec/origins.h"

#include <algorithm>
#include <utility>

#include "runtime/shuffle/bytes.h"

namespace millrace::rt {

/// The rest of the place follows it, and then the text.
struct Origins::Header {
  const BadRow* model;
  std::int64_t offset;
  std::int64_t line;
  std::uint32_t textSize;
  std::uint16_t sharedSize;
  std::uint16_t restSize;
};

void Origins::startFeed(std::optional<std::int64_t> read, bool keepsText) {
  read_ = read;
  keepsText_ = keepsText;
}

const char* Origins::note(Task& task) {
  if (std::exchange(lastRow_, task.row) == task.row) return last_;
  const BadRow row = task.locate();
  const std::optional<std::int64_t> read = read_ ? read_ : row.read;
  if (models_.empty() || models_.back().order.first != row.order.first || models_.back().read != read)
    models_.push_back({.order = row.order, .read = read, .file = row.file, .place = row.place});
  const BadRow& model = models_.back();
  const std::string_view rest(std::ranges::mismatch(row.place, model.place).in1, row.place.end());
  const std::string_view text = keepsText_ ? std::string_view(row.text) : "";
  const Header header{.model = &model,
                      .offset = row.order.second,
                      .line = row.line,
                      .textSize = static_cast<std::uint32_t>(text.size()),
                      .sharedSize = static_cast<std::uint16_t>(row.place.size() - rest.size()),
                      .restSize = static_cast<std::uint16_t>(rest.size())};
  char* origin = allocate(sizeof header + rest.size() + text.size());
  std::ranges::copy(text, std::ranges::copy(rest, bytes::store(origin, header)).out);
  return last_ = origin;
}

char* Origins::allocate(std::size_t size) {
  constexpr std::size_t kFirstBytes = std::size_t{64} << 10;
  if (blocks_.empty() || blocks_.back().size() - usedBytes_ < size) {
    const bool isFirst = blocks_.empty() && size <= kFirstBytes;
    blocks_.push_back(isFirst ? Block(kFirstBytes) : pager_.allocate(std::max(size, kBlockBytes)));
    usedBytes_ = 0;
  }
  return blocks_.back().data() + std::exchange(usedBytes_, usedBytes_ + size);
}

BadRow Origins::decode(const char* origin) {
  const auto header = bytes::load<Header>(origin);
  const std::string_view rest(origin + sizeof header, header.restSize);
  BadRow row = *header.model;
  row.order.second = header.offset;
  row.line = header.line;
  row.place.replace(header.sharedSize, std::string::npos, rest);
  row.text.assign(rest.end(), header.textSize);
  return row;
}

const char* rt_join_origin(Task& task) { return task.origins != nullptr ? task.origins->note(task) : nullptr; }

}  // namespace millrace::rt
