// Connects a stage that generated code describes to its sources and its destination.

#include <tbb/parallel_for_each.h>
#include <algorithm>
#include <deque>
#include <span>
#include <utility>
#include "runtime/abi/tuning.h"
#include "runtime/exec/file_scan.h"
#include "runtime/exec/job.h"
#include "runtime/exec/memory_sources.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/exec/tables.h"
#include "runtime/formats/file_sources.h"
#include "runtime/join/join_table.h"
#include "runtime/join/shuffle_join.h"
#include "runtime/shuffle/fold_table.h"
#include "runtime/shuffle/range_shuffle.h"
#include "runtime/shuffle/top_k.h"

namespace millrace::rt {
namespace {

using Records = std::vector<Piece>;

std::size_t bytesIn(const Records& records) {
  std::size_t bytes = 0;
  for (const Piece& piece : records) bytes += piece.bytes.size();
  return bytes;
}

class StageJob {
 public:
  StageJob(Job& job, const Stage& stage)
      : job_(job),
        stage_(stage),
        feeds_(stage.feeds, static_cast<std::size_t>(stage.feedCount)),
        joins_(feeds_.size()) {
    for (std::size_t i = 0; i < feeds_.size(); ++i) {
      const Feed& feed = feeds_[i];
      if (feed.from == Feed::From::Join && bytesIn(job.shuffled.at(feed.id)) <= tuning().joinTableBytes) {
        joins_[i] = std::make_unique<JoinTable>(takeShuffled(feed), static_cast<JoinKind>(feed.joinKind));
      }
      joinAddresses_.push_back(joins_[i].get());
    }
    for (const auto& worker : workers_) {
      worker->joins = joinAddresses_.data();
      worker->skipsBadRows = [this](std::int64_t table) {
        return job_.files.at(scanned_.value_or(table)).options.skipsBadRows;
      };
    }
  }

  void run() {
    const std::int64_t id = stage_.destinationId;
    switch (stage_.to) {
      case Stage::To::Output: runToOutput(*std::exchange(job_.destination, nullptr)); break;
      case Stage::To::Shuffle: job_.shuffled[id] = stage_.fold != nullptr ? runToFold() : runToRecords(); break;
      case Stage::To::Top: job_.shuffled[id] = runToTop(); break;
      case Stage::To::Kept: job_.kept[id] = job_.samples.contains(id) ? runToSample() : runToRecords(); break;
    }
  }

 private:
  /// Where the rows of some feeds go.
  struct Outlet {
    /// Gets each piece in order, and gives false to stop.
    std::function<bool(Piece&)> take;
    /// If set, runs on the worker after each morsel.
    std::function<void(Task&)> afterMorsel;
    Progress progress;
  };

  static Outlet into(Records& records) {
    return {.take = [&records](Piece& piece) {
      records.push_back(std::move(piece));
      return true;
    }};
  }

  Records takeShuffled(const Feed& feed) { return std::exchange(job_.shuffled.at(feed.id), {}); }

  /// For any feed but files. Null if it has no rows to give.
  std::unique_ptr<Source> open(std::size_t index) {
    const Feed& feed = feeds_[index];
    switch (feed.from) {
      case Feed::From::Files: break;
      case Feed::From::Items: return openItems((*feed.items)->size);
      case Feed::From::Groups:
      case Feed::From::Total: return openGroups(feed);
      case Feed::From::Sorted: return sortByRange(takeShuffled(feed));
      case Feed::From::Kept: return openRecords(job_.kept.at(feed.id));
      case Feed::From::Join: return openJoin(index);
    }
    std::unreachable();
  }

  std::unique_ptr<Source> openGroups(const Feed& feed) {
    constexpr std::size_t kSmallBytes = std::size_t{4} << 20;
    Records records = takeShuffled(feed);
    const bool isSmall = bytesIn(records) <= kSmallBytes;
    for (const auto& worker : workers_) worker->isSmallShuffle = isSmall;
    if (feed.from == Feed::From::Total && records.empty()) return openEmptyGroup();
    return shuffleByRange(std::move(records), feed.groupKeySize);
  }

  std::unique_ptr<Source> openJoin(std::size_t index) {
    const Feed& feed = feeds_[index];
    const auto kind = static_cast<JoinKind>(feed.joinKind);
    if (joins_[index] != nullptr) return keepsUnmatchedRight(kind) ? joins_[index]->unmatched() : nullptr;
    Records left;
    Outlet outlet = into(left);
    runFeeds(static_cast<std::size_t>(feed.firstFeed), index, outlet);
    return joinByShuffle(std::move(left), takeShuffled(feed), kind);
  }

  /// Whether a join before `end` goes through the shuffle, and takes in this feed's rows.
  [[nodiscard]] bool isDiverted(std::size_t index, std::size_t end) const {
    for (std::size_t i = index + 1; i < end; ++i) {
      if (feeds_[i].from == Feed::From::Join && joins_[i] == nullptr && std::cmp_less_equal(feeds_[i].firstFeed, index))
        return true;
    }
    return false;
  }

  void runFeeds(std::size_t begin, std::size_t end, Outlet& outlet) {
    for (std::size_t index = begin; index < end && !outlet.progress.isDone; ++index) {
      if (isDiverted(index, end)) continue;
      if (feeds_[index].from == Feed::From::Files) {
        runFiles(feeds_[index], outlet);
      } else if (const std::unique_ptr<Source> source = open(index)) {
        runStage(*source, workers_, workFor(feeds_[index], outlet), outlet.progress);
      }
    }
  }

  void runFiles(const Feed& feed, Outlet& outlet) {
    const Reading reading = readingFor(job_, feed);
    scanned_ = feed.id;
    for (std::unique_ptr<Source>& source : openFiles(reading))
      runStage(*std::exchange(source, nullptr), workers_, workFor(feed, outlet), outlet.progress);
    scanned_.reset();
  }

  StageWork workFor(const Feed& feed, Outlet& outlet) {
    const auto run = [&](Task& task, const void* view) {
      feed.run(task, view);
      if (outlet.afterMorsel) outlet.afterMorsel(task);
    };
    const auto deliver = [&](MorselOutput output) {
      job_.console.printAside(output.printed);
      job_.counters.add(output.counters);
      for (BadRow& row : output.unreadable) job_.badRows.addUnreadable(feed.id, std::move(row));
      for (auto& [table, row] : output.rejected) job_.badRows.addRejected(scanned_.value_or(table), std::move(row));
      return std::ranges::all_of(output.pieces, outlet.take);
    };
    const auto describe = [&](Task& task, const void* view) {
      constexpr std::size_t kShownBytes = 400;
      return printable(feed.describe(task, view).view().substr(0, kShownBytes));
    };
    StageWork work{.run = run, .deliver = deliver};
    if (feed.describe != nullptr) work.describe = describe;
    return work;
  }

  void runAll(Outlet outlet) {
    const auto limit = job_.limits.find(stage_.destinationId);
    if (limit != job_.limits.end()) outlet.progress.rowsLeft = limit->second;
    runFeeds(0, feeds_.size(), outlet);
  }

  void runToOutput(Destination& destination) {
    for (const auto& worker : workers_) {
      worker->style = destination.style();
      worker->numberPartition = [&](const auto& values) { return destination.numberPartition(values); };
    }
    destination.begin(headingsOf(stage_));
    runAll({.take = [&](const Piece& piece) { return destination.add(piece); }});
    destination.finish();
  }

  Records runToRecords() {
    Records records;
    runAll(into(records));
    return records;
  }

  Records runToFold() {
    std::deque<FoldTable> tables;
    for (const auto& worker : workers_) worker->fold = &tables.emplace_back(*stage_.fold);
    Records records = runToRecords();
    tbb::parallel_for_each(workers_, [](const auto& worker) { worker->fold->drain(*worker); });
    for (const auto& worker : workers_) records.append_range(worker->output.take());
    return records;
  }

  Records runToTop() {
    std::deque<TopK> tops;
    for (const auto& worker : workers_) worker->topK = &tops.emplace_back(job_.limits.at(stage_.limitId));
    Records records;
    Outlet outlet = into(records);
    outlet.afterMorsel = [](Task& task) { task.topK->absorb(task.output.take()); };
    runAll(std::move(outlet));
    for (TopK& top : tops) records.append_range(top.take());
    return records;
  }

  Records runToSample() {
    Sample sample = job_.samples.at(stage_.destinationId);
    BlockWriter picked;
    Records records;
    const auto pick = [&](const Piece& piece) {
      sample.pick(piece.bytes, picked);
      if (picked.openBytes() >= tuning().morselBytes) records.append_range(picked.take());
      return true;
    };
    runAll({.take = pick});
    records.append_range(picked.take());
    return records;
  }

  Job& job_;
  const Stage& stage_;
  std::span<const Feed> feeds_;
  std::vector<std::unique_ptr<JoinTable>> joins_;
  std::vector<const JoinTable*> joinAddresses_;
  /// The `read` whose files are being run.
  std::optional<std::int64_t> scanned_;
  Workers workers_ = makeWorkers();
};

}  // namespace

void rt_run_stage(Task& task, const Stage& stage) {
  releaseIfSettled(*task.job);
  task.job->console.flush();
  StageJob(*task.job, stage).run();
}

}  // namespace millrace::rt
