#include "runtime/cluster/hadoop_link.h"

#include <filesystem>

#include "runtime/abi/error.h"

namespace millrace::rt {
namespace {

using Kind = Frame::Kind;

HadoopFiles::Status statusIn(const Frame& entry) {
  return {.isFolder = entry.index != 0, .size = static_cast<std::uint64_t>(entry.label), .modified = entry.order};
}

}  // namespace

std::vector<Frame> HadoopLink::ask(Frame request, std::string_view verb, const std::string& path,
                                   std::string_view more) {
  if (path.contains('\0')) failTo(verb, showValue(path), "that is not a file name");
  const std::string bytes = (path + '\0').append(more);
  request.piece.bytes = bytes;
  channel_.send(request);
  std::vector<Frame> entries;
  try {
    for (Frame frame = channel_.receive(); frame.kind != Kind::End; frame = channel_.receive())
      entries.push_back(std::move(frame));
  } catch (const JobError& error) {
    failTo(verb, path, error.what());
  }
  return entries;
}

void HadoopLink::change(Kind kind, const std::string& path, std::string_view more) {
  const std::scoped_lock lock(channel_.mutex);
  known_.clear();
  ask({.kind = kind}, "write", path, more);
}

std::optional<HadoopFiles::Status> HadoopLink::status(const std::string& path) {
  const std::scoped_lock lock(channel_.mutex);
  if (const auto known = known_.find(path); known != known_.end()) return known->second;
  const std::vector<Frame> entries = ask({.kind = Kind::Status}, "find", path);
  return known_[path] = entries.empty() ? std::nullopt : std::optional(statusIn(entries.front()));
}

std::vector<std::string> HadoopLink::namesIn(const std::string& folder) {
  const std::scoped_lock lock(channel_.mutex);
  std::vector<std::string> names;
  for (const Frame& entry : ask({.kind = Kind::List}, "list", folder))
    known_[std::filesystem::path(folder) / names.emplace_back(entry.piece.bytes)] = statusIn(entry);
  return names;
}

void HadoopLink::read(const std::string& path, std::uint64_t offset, std::span<char> into) {
  const std::scoped_lock lock(channel_.mutex);
  const Frame request{
      .kind = Kind::Read, .index = static_cast<std::int32_t>(into.size()), .label = static_cast<std::int64_t>(offset)};
  ask(request, "read", path).at(0).piece.bytes.copy(into.data(), into.size());
}

void HadoopLink::append(const std::string& path, std::string_view bytes) { change(Kind::Append, path, bytes); }
void HadoopLink::close(const std::string& path) { change(Kind::Close, path); }
void HadoopLink::discard(const std::string& path) { change(Kind::Discard, path); }
void HadoopLink::makeTemporary(const std::string& folder) { change(Kind::MakeTemporary, folder); }

void HadoopLink::rename(std::span<const Move> moves) {
  std::string paths;
  for (const auto& [from, to] : moves) paths.append(from).append(1, '\0').append(to).append(1, '\0');
  if (!moves.empty()) change(Kind::Rename, moves.back().to, paths);
}

}  // namespace millrace::rt
