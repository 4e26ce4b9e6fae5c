#include "runtime/cluster/shares.h"

#include <algorithm>

#include "runtime/exec/run_job.h"
#include "runtime/shuffle/partition.h"
#include "runtime/shuffle/record.h"
#include "runtime/shuffle/record_sorter.h"

namespace millrace::rt {
namespace {

bool mayHaveRows(const Reading& reading, std::size_t file) {
  try {
    return reading.plan(file).has_value();
  } catch (const JobError&) {
    // Its task says so, after any errors in earlier files.
    return true;
  }
}

bool canBeCut(const Reading& reading, std::size_t file) {
  const auto [format, compression] = reading.formatOf(file);
  return compression == Compression::None && format != Format::Bson && reading.options.encoding.empty();
}

/// The last task if it has room for `bytes` more, and otherwise a new one.
TaskPlan& taskWithRoom(std::vector<TaskPlan>& tasks, std::uint64_t bytes, std::uint64_t target) {
  if (tasks.empty() || tasks.back().order.span || tasks.back().bytes + (bytes / 2) > target) tasks.emplace_back();
  tasks.back().bytes += bytes;
  return tasks.back();
}

}  // namespace

ClusterTuning ClusterTuning::fromEnvironment() {
  const std::optional<std::size_t> bytes = numberInEnvironment("MILLRACE_TASK_BYTES");
  if (!bytes) return {};
  return {.fileBytes = *bytes,
          .recordBytes = *bytes,
          .leastBytes = *bytes,
          .smallBytes = *bytes / 2,
          .broadcastBytes = 2 * *bytes,
          .mostTasks = 4};
}

std::size_t ClusterTuning::countTasks(std::uint64_t bytes, std::uint64_t mostEach, std::size_t slots) const {
  const std::size_t needed = (bytes + mostEach - 1) / mostEach;
  // A last wave that is not full takes as long as one that is.
  const std::size_t count =
      needed > slots ? (needed + slots - 1) / slots * slots : std::min(slots, std::max(needed, bytes / leastBytes));
  return std::clamp(count, 1UZ, mostTasks);
}

std::vector<TaskPlan> shareFiles(const Reading& reading, const ClusterTuning& sizes, std::size_t slots) {
  // To open a file costs about as much as to read this much of it.
  const std::uint64_t openingBytes = sizes.leastBytes / 64;
  const InputFiles& files = *reading.files;
  std::vector<std::size_t> wanted;
  std::uint64_t total = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (!mayHaveRows(reading, file)) continue;
    wanted.push_back(file);
    total += files.stamp(file).size + openingBytes;
  }
  const std::uint64_t target = (total / sizes.countTasks(total, sizes.fileBytes, slots)) + 1;
  std::vector<TaskPlan> tasks;
  for (const std::size_t file : wanted) {
    const std::uint64_t size = files.stamp(file).size;
    const std::uint64_t spans = canBeCut(reading, file) ? (size + (target / 2)) / target : 1;
    if (spans <= 1) {
      taskWithRoom(tasks, size + openingBytes, target).order.files.push_back(file);
      continue;
    }
    for (std::uint64_t i = 0; i < spans; ++i) {
      const FileSpan span{.begin = i * (size / spans), .end = i + 1 == spans ? size : (i + 1) * (size / spans)};
      tasks.push_back({.order = {.files = {file}, .span = span}, .bytes = span.end - span.begin});
    }
  }
  return tasks;
}

std::vector<TaskPlan> shareItems(std::int64_t itemCount, std::size_t taskCount) {
  std::vector<TaskPlan> tasks;
  const std::int64_t count = std::min(itemCount, static_cast<std::int64_t>(taskCount));
  for (std::int64_t i = 0; i < count; ++i)
    tasks.push_back({.order = {.items = {itemCount * i / count, itemCount * (i + 1) / count}}});
  return tasks;
}

std::vector<TaskPlan> shareSlices(const Dataset& rows, std::size_t taskCount) {
  const std::uint64_t target = bytesIn(rows) / taskCount;
  std::vector<TaskPlan> tasks;
  std::int64_t rowCount = 0;
  for (const Slice& slice : rows) {
    TaskPlan& task = taskWithRoom(tasks, slice.yield.bytes, target);
    if (task.inputs.empty()) task.order.firstRow = rowCount;
    task.inputs.push_back(slice);
    rowCount += slice.recordCount;
  }
  return tasks;
}

std::vector<TaskPlan> shareParts(const Dataset& rows) {
  std::vector<TaskPlan> tasks;
  for (const Slice& slice : rows) {
    const std::int64_t taken = tasks.empty() ? -1 : tasks.back().order.lastPart;
    if (slice.yield.firstPart == taken) tasks.back().inputs.push_back(slice);
    if (slice.yield.lastPart > taken)
      tasks.push_back({.order = {.firstPart = taken + 1, .lastPart = slice.yield.lastPart}, .inputs = {slice}});
  }
  return tasks;
}

std::vector<Splitter> splittersFor(const Dataset& records, std::size_t rangeCount, GroupKeySize groupKeySize) {
  constexpr std::size_t kKeysPerRange = 128;
  // A hot group gets a range to itself, which takes two splitters.
  rangeCount = std::min(rangeCount, (Partition::kMostRanges / 2) - 1);
  // Every slice has about as many keys, so they are sampled again in step with its bytes.
  const std::uint64_t stride = (bytesIn(records) / (rangeCount * kKeysPerRange)) + 1;
  Task writer;
  std::uint64_t next = stride / 2;
  for (const Slice& slice : records) {
    for (; next < slice.yield.bytes; next += stride) {
      if (slice.keys.empty()) continue;
      const std::string& key = slice.keys[next * slice.keys.size() / slice.yield.bytes];
      char* end = std::ranges::copy(key, rt_record_begin(writer, std::ssize(key))).out;
      rt_record_end(writer, std::ssize(key), end, end);
    }
    next -= slice.yield.bytes;
  }
  const std::vector<Piece> pieces = writer.output.take();
  std::vector<const char*> sample;
  for (const Piece& piece : pieces) forEachRecord(piece.bytes, [&](const char* record) { sample.push_back(record); });
  RecordSorter().sort(sample);
  std::vector<Splitter> splitters = chooseSplitters(sample, rangeCount, groupKeySize);
  std::erase_if(splitters, [](const Splitter& splitter) { return !splitter.startsGroup; });
  return splitters;
}

}  // namespace millrace::rt
