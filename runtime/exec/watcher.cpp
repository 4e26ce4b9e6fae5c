#include "runtime/exec/watcher.h"

#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "runtime/shuffle/fold_table.h"
#include "runtime/shuffle/record.h"
#include "runtime/storage/meters.h"

namespace millrace::rt {

namespace {

bool canDraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

/// From a few of its records, so that watching costs nothing.
std::uint64_t estimateBytes(const SortedView& view) {
  constexpr std::int64_t kSample = 32;
  std::uint64_t bytes = 0;
  for (std::int64_t i = 0; i < kSample && view.count != 0; ++i)
    bytes += partsOf(view.records[i * view.count / kSample]).size;
  return bytes * view.count / kSample;
}

std::int64_t countRows(std::string_view rows, RowForm form) {
  if (form == RowForm::Records) return countRecords(rows);
  if (form != RowForm::Delimited || !rows.contains('"')) return std::ranges::count(rows, '\n');
  std::int64_t count = 0;
  for (bool isQuoted = false; const char c : rows) {
    isQuoted = isQuoted != (c == '"');
    count += c == '\n' && !isQuoted ? 1 : 0;
  }
  return count;
}

}  // namespace

Watcher::Watcher(const Program& program, const JobOptions& options)
    : options_(options),
      statistics_{.script = program.scriptName, .threads = tbb::this_task_arena::max_concurrency()},
      report_(options.report.empty() ? nullptr : reportStaging_.create(options.report)),
      bar_(options.quiet || !canDraw() ? nullptr : std::make_unique<ProgressBar>()) {}

void Watcher::beginStage(const Stage& stage) {
  if (!isOn()) return;
  const auto [known, isNew] = numbers_.emplace(&stage, numbers_.size());
  current_ = known->second;
  if (isNew) {
    statistics_.stages.push_back({.steps = std::views::split(std::string_view(stage.steps), '\n') |
                                           std::ranges::to<std::vector<std::string>>()});
  }
  for (const Feed& feed : std::span(stage.feeds, stage.feedCount)) {
    if (feed.from > Feed::From::Items && makers_.contains(feed.id)) current().inputs.insert(makers_[feed.id]);
  }
  ++current().runs;
  stageStart_ = statistics_.now();
  spilledBefore_ = meters().spilledBytes;
  std::ignore = takePeakMemory();
}

void Watcher::endStage(const Stage& stage) {
  if (!isOn()) return;
  if (bar_) bar_->show(std::nullopt);
  makers_[stage.destinationId] = current_;
  const double end = statistics_.now();
  current().seconds += end - stageStart_;
  current().peakMemory = std::max(current().peakMemory, static_cast<std::int64_t>(takePeakMemory()));
  current().spilledBytes += static_cast<std::int64_t>(meters().spilledBytes - spilledBefore_);
  if (statistics_.runs.size() < Statistics::kMostRuns) statistics_.runs.emplace_back(current_, stageStart_, end);
}

void Watcher::share(std::int64_t table, std::int64_t from) {
  if (makers_.contains(from)) makers_[table] = makers_[from];
}

void Watcher::beginFeed(const Feed& feed, std::optional<std::uint64_t> totalBytes, Task& task) {
  if (!isOn()) return;
  const bool isOfFiles = feed.from == Feed::From::Files;

  feedBytes_ = totalBytes;
  inputBefore_ = meters().inputBytes;
  rowsSeen_ = 0;
  if (bar_) {
    bar_->show({{.name = "stage " + std::to_string(current_ + 1),
                 .bytesSoFar = [&meter = isOfFiles ? meters().inputBytes : recordBytesSeen_] { return meter.load(); },
                 .totalBytes = totalBytes}});
  }
  const auto folded = folded_.extract(feed.id);
  const bool hasKeys = keepsStatistics() && feed.from == Feed::From::Groups && feed.describe != nullptr;
  weighsGroups_ = hasKeys && folded.empty();
  if (!hasKeys) return;
  current().heaviest.clear();
  if (folded.empty()) return;
  for (const auto& [record, rows] : folded.mapped().records) addKey(feed, task, record.data(), rows);
  current().groupedRows = folded.mapped().rowCount;
  current().areKeysEstimated = !folded.mapped().isExact;
}

void Watcher::endFeed(const Feed& feed) {
  if (!isOn()) return;
  // Morsels overlap a little as they are read, and a stage may not need all of its input.
  const std::uint64_t read = meters().inputBytes - inputBefore_;
  const std::uint64_t bytes =
      feed.from == Feed::From::Files ? std::min(read, feedBytes_.value_or(read)) : feedBytes_.value_or(0);
  current().bytesIn += static_cast<std::int64_t>(bytes);
  current().rowsIn += rowsSeen_;
  if (std::exchange(weighsGroups_, false)) current().groupedRows = rowsSeen_;
}

void Watcher::see(const Feed& feed, Task& task, const void* view) {
  if (!isOn() || feed.from == Feed::From::Join) return;
  if (feed.from == Feed::From::Files) {
    rowsSeen_ += static_cast<const FileView*>(view)->fields.rows;
  } else if (feed.from == Feed::From::Items) {
    const auto [begin, end] = *static_cast<const ItemsView*>(view);
    rowsSeen_ += end - begin;
  } else if (feed.from == Feed::From::Kept) {
    const auto& records = *static_cast<const RecordsView*>(view);
    recordBytesSeen_ += records.end - records.begin;
    if (keepsStatistics()) rowsSeen_ += countRecords({records.begin, records.end});
  } else {
    const auto& sorted = *static_cast<const SortedView*>(view);
    rowsSeen_ += sorted.count;
    recordBytesSeen_ += estimateBytes(sorted);
    if (weighsGroups_) weighGroups(feed, task, sorted);
  }
}

void Watcher::weighGroups(const Feed& feed, Task& task, const SortedView& view) {
  // Negated, so that the heaviest come first, and among equals the least key.
  std::vector<std::pair<std::int64_t, std::int64_t>> groups;
  for (std::int64_t begin = 0; begin < view.count;) {
    const std::int64_t end = rt_group_end(view, begin, feed.groupKeySize(rt_record_key(view.records[begin])));
    groups.emplace_back(begin - end, begin);
    begin = end;
  }
  const std::span heaviest = std::span(groups) | std::views::take(StageStatistics::kMostKeys);
  std::ranges::partial_sort(groups, groups.begin() + std::ssize(heaviest));
  for (const auto [negatedRows, begin] : heaviest) addKey(feed, task, view.records[begin], -negatedRows);
}

void Watcher::addKey(const Feed& feed, Task& task, const char* record, std::int64_t rows) {
  constexpr std::string_view kLead = "the group ";
  constexpr std::size_t kMostBytes = 200;
  const std::scoped_lock lock(keysMutex_);
  std::vector<HeavyKey>& keys = current().heaviest;
  if (keys.size() == StageStatistics::kMostKeys && rows <= keys.back().rows) return;
  task.row = 0;
  const SortedView view{.records = &record, .count = 1};
  keys.insert(std::ranges::upper_bound(keys, rows, std::greater(), &HeavyKey::rows),
              {.key = feed.wordsFor(task, &view, kLead.size() + kMostBytes).substr(kLead.size()), .rows = rows});
  if (keys.size() > StageStatistics::kMostKeys) keys.pop_back();
}

void Watcher::countOutput(const Piece& rows, RowForm form) {
  if (!keepsStatistics()) return;
  current().rowsOut += countRows(rows.bytes, form);
  current().bytesOut += std::ssize(rows.bytes);
}

void Watcher::keepHeaviest(const Stage& stage, const KeyCensus& census, Task& task) {
  if (!keepsStatistics()) return;
  FoldedKeys& kept = folded_[stage.destinationId] = {.rowCount = census.rowCount(), .isExact = census.isExact()};
  const FoldType& type = *stage.fold;
  for (const KeyCensus::Key& key : census.heaviest(StageStatistics::kMostKeys)) {
    const auto* initial = static_cast<const std::int64_t*>(type.initialState);
    std::vector state(initial, initial + (type.stateSize / sizeof(std::int64_t)));
    type.save(task, key.bytes.data(), static_cast<std::int64_t>(key.size), state.data());
    kept.records.emplace_back(std::string(task.output.take().front().bytes).append(kPadding, '\0'), key.rows);
  }
}

void Watcher::advance(const Feed& feed, std::uint64_t bytes) {
  (feed.from == Feed::From::Files ? meters().inputBytes : recordBytesSeen_) += bytes;
}

void Watcher::addTask(const TaskStatistics& task) {
  if (!keepsStatistics()) return;
  rowsSeen_ += task.rowsIn;
  current().rowsOut += task.rowsOut;
  current().bytesOut += task.bytesOut;
  current().peakMemory = std::max(current().peakMemory, task.peakMemory);
  current().spilledBytes += task.spilledBytes;
}

TaskStatistics Watcher::lastTask() {
  if (!keepsStatistics()) return {};
  const StageStatistics& stage = current();
  return {.rowsIn = stage.rowsIn,
          .rowsOut = stage.rowsOut,
          .bytesOut = stage.bytesOut,
          .peakMemory = stage.peakMemory,
          .spilledBytes = stage.spilledBytes};
}

std::string Watcher::finish(const Counters& counters, bool hasFailed) {
  bar_.reset();
  statistics_.seconds = statistics_.now();
  statistics_.counters = counters;
  statistics_.hasFailed = hasFailed;
  if (const std::unique_ptr<Output> page = std::move(report_)) {
    page->write(reportPage(statistics_));
    page->finish();
    reportStaging_.commit();
  }
  return options_.stats ? withoutPasswords(spellStatistics(statistics_)) : "";
}

}  // namespace millrace::rt
