// Connects a stage that generated code describes to its source and its destination.

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "runtime/exec/job.h"
#include "runtime/exec/memory_sources.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/exec/top_level.h"
#include "runtime/formats/line_source.h"
#include "runtime/shuffle/fold_table.h"
#include "runtime/shuffle/range_shuffle.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {
namespace {

std::vector<CsvColumn> csvColumns(const Stage& stage) {
  std::vector<CsvColumn> columns;
  for (const Column& column : std::span(stage.sourceColumns, static_cast<std::size_t>(stage.sourceColumnCount))) {
    columns.push_back({column.name, std::string_view(column.type).ends_with('?'), column.isUsed != 0});
  }
  return columns;
}

bool isSmall(const std::vector<Piece>& records) {
  constexpr std::size_t kSmallBytes = std::size_t{4} << 20;
  std::size_t bytes = 0;
  for (const Piece& piece : records) bytes += piece.bytes.size();
  return bytes <= kSmallBytes;
}

std::unique_ptr<Source> openSource(Job& job, const Stage& stage, std::int64_t itemCount) {
  const std::int64_t id = stage.sourceId;
  switch (stage.from) {
    case Stage::From::Csv: return openCsv(job.files.at(id).list, job.files.at(id).csv, csvColumns(stage));
    case Stage::From::Lines: return openLines(job.files.at(id).list);
    case Stage::From::Items: return openItems(itemCount);
    case Stage::From::Shuffle: return shuffleByRange(std::exchange(job.shuffled.at(id), {}), stage.groupKeySize);
    case Stage::From::Kept: return openRecords(job.kept.at(id));
  }
  std::unreachable();
}

/// `take` gets each piece of output in order, and gives false to stop.
void runRows(const Stage& stage, Source& source, Workers& workers, const std::function<bool(Piece&)>& take) {
  StageWork work{.run = stage.run, .deliver = [&](MorselOutput output) {
                   printToStandardError(output.printed);
                   return std::ranges::all_of(output.pieces, take);
                 }};
  if (stage.from == Stage::From::Shuffle) {
    work.describe = [&](Task& task, const void* view) {
      const char* record = rt_sorted_record(*static_cast<const SortedView*>(view), task.row);
      constexpr std::size_t kShownBytes = 400;
      return "the group " + printable(stage.describeKey(task, rt_record_key(record)).view().substr(0, kShownBytes));
    };
  }
  runStage(source, workers, work);
}

void runToOutput(const Stage& stage, Source& source, Workers& workers, Destination& destination) {
  for (const auto& worker : workers) {
    worker->separator = destination.separator();
    worker->marksBlankRows = destination.isReadBack();
  }
  destination.begin({stage.outputColumns, static_cast<std::size_t>(stage.outputColumnCount)});
  runRows(stage, source, workers, [&](const Piece& piece) { return destination.add(piece.bytes); });
  destination.finish();
}

std::vector<Piece> runToRecords(const Stage& stage, Source& source, Workers& workers) {
  std::deque<FoldTable> tables;
  if (stage.fold != nullptr) {
    for (const auto& worker : workers) worker->fold = &tables.emplace_back(*stage.fold);
  }
  std::vector<Piece> records;
  runRows(stage, source, workers, [&](Piece& piece) {
    records.push_back(std::move(piece));
    return true;
  });
  if (stage.fold != nullptr) {
    tbb::parallel_for_each(workers, [](const auto& worker) { worker->fold->drain(*worker); });
    for (const auto& worker : workers) records.append_range(worker->output.take());
  }
  return records;
}

}  // namespace

void rt_run_stage(Task& task, const Stage& stage, std::int64_t itemCount) {
  Job& job = *task.job;
  job.console.flush();
  Workers workers = makeWorkers();
  if (stage.from == Stage::From::Shuffle && isSmall(job.shuffled.at(stage.sourceId))) {
    for (const auto& worker : workers) worker->isSmallShuffle = true;
  }
  const std::unique_ptr<Source> source = openSource(job, stage, itemCount);
  switch (stage.to) {
    case Stage::To::Output: runToOutput(stage, *source, workers, *std::exchange(job.destination, nullptr)); break;
    case Stage::To::Shuffle: job.shuffled[stage.destinationId] = runToRecords(stage, *source, workers); break;
    case Stage::To::Kept: job.kept[stage.destinationId] = runToRecords(stage, *source, workers); break;
  }
}

}  // namespace millrace::rt
