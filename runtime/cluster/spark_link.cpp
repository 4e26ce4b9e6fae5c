#include "runtime/cluster/spark_link.h"

#include <algorithm>

#include "runtime/abi/error.h"
#include "runtime/abi/tuning.h"
#include "runtime/cluster/wire.h"

namespace millrace::rt {

struct SparkRun {
  std::int64_t id;
  /// A shuffle keeps its tasks' inputs, which it may not have read yet.
  std::vector<TaskPlan> waiting;
};

namespace {

using Kind = Frame::Kind;

std::size_t fetchedBytes() { return 256 * tuning().morselBytes; }

Frame referTo(const Slice& slice, std::uint64_t skipped = 0) {
  return {.kind = slice.hasFailed ? Kind::FailedInput : Kind::Input,
          .index = slice.index,
          .label = slice.run->id,
          .order = static_cast<std::int64_t>(skipped)};
}

}  // namespace

std::uint64_t bytesIn(std::span<const Slice> slices) {
  std::uint64_t bytes = 0;
  for (const Slice& slice : slices) bytes += slice.yield.bytes;
  return bytes;
}

std::uint64_t bytesIn(std::span<const TaskPlan> tasks) {
  std::uint64_t bytes = 0;
  for (const TaskPlan& task : tasks) bytes += task.bytes;
  return bytes;
}

std::vector<Frame> TaskPlan::frames() const {
  std::vector<Frame> all{{.kind = Kind::TaskOrder, .piece = copyToPiece(wire::encode(order))}};
  for (const Slice& slice : inputs) {
    if (slice.run != nullptr) all.push_back(referTo(slice));
    for (const Piece& piece : slice.yield.carried)
      all.push_back({.kind = Kind::Rows, .label = piece.part, .piece = piece});
  }
  return all;
}

std::size_t SparkLink::countSlots() {
  channel_.send({.kind = Kind::CountSlots});
  return static_cast<std::size_t>(std::max<std::int64_t>(channel_.receive().label, 1));
}

std::shared_ptr<SparkRun> SparkLink::start(Kind kind, std::size_t partitions, std::span<const Frame> shared) {
  std::erase_if(kept_, [&](const auto& entry) {
    if (entry.second.expired()) channel_.send({.kind = Kind::Drop, .label = entry.first});
    return entry.second.expired();
  });
  auto run = std::make_shared<SparkRun>(runCount_++);
  kept_.emplace_back(run->id, run);
  channel_.send(
      {.kind = kind, .index = static_cast<std::int32_t>(partitions), .label = run->id, .piece = {.bytes = executable}});
  for (const Frame& frame : shared) channel_.send(frame);
  return run;
}

void SparkLink::addTask(const TaskPlan& task) {
  channel_.send({.kind = Kind::Task});
  for (const Frame& frame : task.frames()) channel_.send(frame);
}

std::shared_ptr<SparkRun> SparkLink::run(std::span<const Frame> shared, std::span<const TaskPlan* const> tasks,
                                         const std::function<void(std::size_t, Report)>& take) {
  std::shared_ptr<SparkRun> run = start(Kind::Run, 0, shared);
  for (const TaskPlan* task : tasks) addTask(*task);
  channel_.send({.kind = Kind::End});
  for (Frame frame = channel_.receive(); frame.kind != Kind::End; frame = channel_.receive())
    take(static_cast<std::size_t>(frame.label), wire::decode<Report>(frame.piece.bytes));
  return run;
}

std::shared_ptr<SparkRun> SparkLink::shuffle(std::span<const Frame> shared, std::vector<TaskPlan> tasks,
                                             std::size_t partitions) {
  std::shared_ptr<SparkRun> run = start(Kind::Shuffle, partitions, shared);
  for (const TaskPlan& task : tasks) addTask(task);
  channel_.send({.kind = Kind::End});
  std::ignore = channel_.receive();
  run->waiting = std::move(tasks);
  return run;
}

std::vector<std::vector<Piece>> SparkLink::fetchSome(Kind kind, std::span<const Slice> slices, std::uint64_t skipped) {
  std::vector<std::vector<Piece>> pieces(slices.size());
  if (std::ranges::none_of(slices, [](const Slice& slice) { return slice.run != nullptr; })) return pieces;
  channel_.send(
      {.kind = Kind::Fetch, .index = std::to_underlying(kind), .label = static_cast<std::int64_t>(fetchedBytes())});
  for (const Slice& slice : slices) {
    if (slice.run == nullptr) continue;
    channel_.send({.kind = Kind::Task});
    channel_.send(referTo(slice, skipped));
  }
  channel_.send({.kind = Kind::End});
  for (std::size_t i = 0; i < slices.size(); ++i) {
    if (slices[i].run == nullptr) continue;
    for (Frame frame = channel_.receive(); frame.kind != Kind::End; frame = channel_.receive())
      pieces[i].emplace_back(std::move(frame.piece)).part = frame.label;
  }
  return pieces;
}

bool SparkLink::fetch(Kind kind, std::span<const Slice> slices, const std::function<bool(Piece)>& take) {
  for (std::uint64_t skipped = 0; !slices.empty();) {
    std::size_t count = 1;
    for (std::uint64_t bytes = slices[0].yield.bytes; count < slices.size(); ++count) {
      bytes += slices[count].yield.bytes;
      if (bytes > fetchedBytes()) break;
    }
    const std::vector<std::vector<Piece>> fetched = fetchSome(kind, slices.first(count), skipped);
    for (std::size_t i = 0; i < count; ++i) {
      if (!std::ranges::all_of(slices[i].run == nullptr ? slices[i].yield.carried : fetched[i], take)) return false;
    }
    for (const Piece& piece : fetched.front()) skipped += piece.bytes.size();
    if (slices[0].run != nullptr && skipped < slices[0].yield.bytes) {
      if (fetched.front().empty())
        throw JobError(
            "a task gave fewer rows when Spark ran it again\nhelp: an `extern fn` must give the same result each time");
      continue;
    }
    slices = slices.subspan(count);
    skipped = 0;
  }
  return true;
}

}  // namespace millrace::rt
