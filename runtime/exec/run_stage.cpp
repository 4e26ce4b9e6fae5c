#include "runtime/exec/run_stage.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <span>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/exec/control.h"
#include "runtime/exec/file_scan.h"
#include "runtime/exec/job.h"
#include "runtime/exec/memory_sources.h"
#include "runtime/exec/origins.h"
#include "runtime/exec/sorted_join.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/exec/tables.h"
#include "runtime/formats/file_sources.h"
#include "runtime/join/join_table.h"
#include "runtime/shuffle/fold_table.h"
#include "runtime/shuffle/range_shuffle.h"
#include "runtime/shuffle/survey.h"
#include "runtime/shuffle/top_k.h"
#include "runtime/shuffle/view_source.h"
#include "runtime/spill/budget.h"

namespace millrace::rt {
namespace {

class StageJob {
 public:
  /// Without a part, it is the whole stage.
  StageJob(Job& job, const Stage& stage, StagePart* part = nullptr)
      : job_(job), stage_(stage), part_(part), feeds_(feedsOf(stage)), joins_(feeds_.size()) {
    for (std::size_t i = 0; i < feeds_.size(); ++i) {
      if (feeds_[i].from == Feed::From::Join) joins_[i] = makeTable(feeds_[i]);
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
      case Stage::To::Shuffle:
      case Stage::To::Top: runToRecords(into(newShuffle())); break;
      case Stage::To::Side: job_.sides[id] = runToRecords(); break;
      case Stage::To::Kept: job_.kept[id] = job_.samples.contains(id) ? runToSample() : runToRecords(); break;
    }
  }

  void runPart() {
    Destination& destination = *part_->destination;
    Outlet outlet{.take = [&](const Piece& piece) {
      job_.watcher.countOutput(piece, RowForm::Records);
      return destination.add(piece);
    }};
    if (part_->marksLeft) {
      outlet.afterMorsel = markLeftSide;
      runAll(std::move(outlet));
    } else if (stage_.to == Stage::To::Output) {
      runToOutput(destination);
    } else {
      runToRecords(std::move(outlet));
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
    /// Set for the left side of a sorted join: each worker's.
    std::deque<Origins>* origins = nullptr;
  };

  /// Rows of a kept or sorted table have no place but their values, which are spelt only for the sake of rejects.
  void noteOrigins(const Feed& feed, std::deque<Origins>* origins) {
    const bool hasPlaces = feed.from != Feed::From::Kept && feed.from != Feed::From::Sorted;
    for (const auto& worker : workers_) worker->origins = nullptr;
    if (origins == nullptr || !(hasPlaces || job_.badRows.areAllowed())) return;
    for (auto [worker, own] : std::views::zip(workers_, *origins)) {
      own.startFeed(scanned_, !scanned_ || !job_.files.at(*scanned_).options.rejects.empty());
      worker->origins = &own;
    }
  }

  Outlet into(auto& collector) {
    return {.take = [this, &collector](Piece& piece) {
      job_.watcher.countOutput(piece, RowForm::Records);
      collector.add(std::move(piece));
      return true;
    }};
  }

  SpillingShuffle& newShuffle() {
    job_.shuffled.erase(stage_.destinationId);
    return job_.shuffled.try_emplace(stage_.destinationId, job_.pager, job_.pipes.tempDir()).first->second;
  }

  /// Null if both sides are to be sorted. Under a limit they never are, since left rows past it must not run.
  std::unique_ptr<JoinTable> makeTable(const Feed& feed) {
    if (!job_.sides.contains(feed.id)) return nullptr;
    const std::size_t bytes = totalBytes(job_.sides.at(feed.id));
    const bool fits = bytes <= tuning().joinTableBytes && !usesOver(kCollectingTenths, 2 * bytes);
    if (!fits && part_ == nullptr && !job_.limits.contains(stage_.destinationId)) return nullptr;
    return std::make_unique<JoinTable>(std::move(job_.sides.extract(feed.id).mapped()),
                                       static_cast<JoinKind>(feed.joinKind),
                                       [&](std::size_t size) { return job_.pager.allocateAnywhere(size); });
  }

  void runFeed(std::size_t index, Outlet& outlet) {
    const Feed& feed = feeds_[index];
    Progress& progress = part_ != nullptr ? part_->progress : outlet.progress;
    const SpillingShuffle::Consume consume = [&](Source& source) {
      noteOrigins(feed, outlet.origins);
      runStage(source, workers_, workFor(feed, outlet), progress);
      return !progress.isDone && progress.rowsLeft != 0;
    };
    if (feed.from == Feed::From::Join && part_ == nullptr) {
      runJoin(index, consume);
      return;
    }
    if (feed.from == Feed::From::Files) resumeRead(job_, feed.id);
    guardStack(*workers_.front());
    job_.watcher.beginFeed(feed, bytesOf(feed), *workers_.front());
    switch (feed.from) {
      case Feed::From::Files: runFiles(feed, consume); break;
      case Feed::From::Items:
        consume(*openItems(part_ != nullptr ? part_->items : ItemsView{0, (*feed.items)->size}));
        break;
      case Feed::From::Groups:
      case Feed::From::Total: runGroups(feed, consume); break;
      case Feed::From::Sorted: job_.shuffled.extract(feed.id).mapped().sort(consume); break;
      case Feed::From::Kept:
        consume(*openRecords(job_.kept.at(feed.id), part_ != nullptr ? part_->firstRow : 0));
        break;
      case Feed::From::Join: sortPairs(job_.shuffled.extract(feed.id).mapped(), consume); break;
    }
    job_.watcher.endFeed(feed);
  }

  [[nodiscard]] std::optional<std::uint64_t> bytesOf(const Feed& feed) const {
    if (feed.from == Feed::From::Files) return job_.files.at(feed.id).list->totalBytes();
    if (feed.from == Feed::From::Items) return std::nullopt;
    return feed.from == Feed::From::Kept ? totalBytes(job_.kept.at(feed.id)) : job_.shuffled.at(feed.id).totalBytes();
  }

  void runGroups(const Feed& feed, const SpillingShuffle::Consume& consume) {
    constexpr std::size_t kSmallBytes = std::size_t{4} << 20;
    const auto taken = job_.shuffled.extract(feed.id);
    SpillingShuffle& shuffle = taken.mapped();
    const std::size_t bytes = (part_ != nullptr ? part_->shuffledBytes : std::nullopt).value_or(shuffle.totalBytes());
    for (const auto& worker : workers_) {
      worker->isSmallShuffle = bytes <= kSmallBytes;
      if (feed.isBuiltIn != 0)
        worker->heap.allocateLarge = [this](std::size_t size) {
          return size < kBlockBytes ? Block(size) : job_.pager.allocateAnywhere(size);
        };
    }
    if (feed.from == Feed::From::Total && shuffle.totalBytes() == 0) {
      consume(*openOneView(SortedView{}));
    } else {
      shuffle.group(feed.groupKeySize, consume);
    }
    for (const auto& worker : workers_) worker->heap.allocateLarge = fromPool;
  }

  void runJoin(std::size_t index, const SpillingShuffle::Consume& consume) {
    const Feed& feed = feeds_[index];
    const auto kind = static_cast<JoinKind>(feed.joinKind);
    if (joins_[index] != nullptr) {
      if (keepsUnmatchedRight(kind)) consume(*joins_[index]->unmatched());
      return;
    }
    SpillingShuffle sides(job_.pager, job_.pipes.tempDir());
    SpillingShuffle pairs(job_.pager, job_.pipes.tempDir());
    Workers helpers = makeWorkers(job_.pager);
    {
      std::vector<Piece> right = std::move(job_.sides.extract(feed.id).mapped());
      job_.pager.pageOut(right);
      markRightSide(right, helpers, {}, [&](Piece piece) { sides.add(std::move(piece)); });
    }
    std::deque<Origins> origins;
    while (origins.size() < workers_.size()) origins.emplace_back(job_.pager);
    Outlet left{.take =
                    [&](Piece& piece) {
                      sides.add(std::move(piece));
                      return true;
                    },
                .afterMorsel = markLeftSide,
                .origins = &origins};
    std::exception_ptr error;
    try {
      runFeeds(static_cast<std::size_t>(feed.firstFeed), index, left);
    } catch (const JobError&) {
      // With a table, the rows before this one would have gone on, and might have failed first.
      error = std::current_exception();
      scanned_.reset();
      for (const auto& worker : workers_) worker->cancelled = false;
    }
    pairUp(sides, kind, error == nullptr, helpers, [&](Piece piece) { pairs.add(std::move(piece)); });
    helpers.clear();
    sortPairs(pairs, consume);
    if (error) std::rethrow_exception(error);
  }

  void runFeeds(std::size_t begin, std::size_t end, Outlet& outlet) {
    for (const std::size_t index :
         feedsToRun(stage_, begin, end, [&](std::size_t join) { return joins_[join] == nullptr; })) {
      if (!outlet.progress.isDone) runFeed(index, outlet);
    }
  }

  void runFiles(const Feed& feed, const SpillingShuffle::Consume& consume) {
    const Reading reading = readingFor(job_, feed);
    scanned_ = feed.id;
    for (std::unique_ptr<Source>& source : openFiles(reading)) consume(*std::exchange(source, nullptr));
    scanned_.reset();
  }

  StageWork workFor(const Feed& feed, Outlet& outlet) {
    const auto deliver = [&](MorselOutput output) {
      for (auto& [table, row] : output.rejected) table = scanned_.value_or(table);
      part_ != nullptr && part_->keepTraces ? part_->keepTraces(output) : keepTraces(job_, feed.id, output);
      return std::ranges::all_of(output.pieces, outlet.take);
    };
    const auto describe = [&](Task& task, const void* view) {
      constexpr std::size_t kShownBytes = 400;
      return feed.wordsFor(task, view, kShownBytes);
    };
    const auto run = [&](Task& task, const void* view) {
      job_.watcher.see(feed, task, view);
      if (task.origins != nullptr) task.origins->startView();
      feed.run(task, view);
    };
    StageWork work{.run = run, .afterMorsel = outlet.afterMorsel, .deliver = deliver};
    if (feed.describe != nullptr) work.describe = describe;
    return work;
  }

  void runAll(Outlet outlet) {
    if (part_ != nullptr) {
      runFeed(part_->feed, outlet);
      return;
    }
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
    runAll({.take = [&](const Piece& piece) {
      job_.watcher.countOutput(piece, destination.style().form);
      return destination.add(piece);
    }});
    destination.finish();
  }

  std::vector<Piece> runToRecords() {
    Spool records(job_.pager);
    runAll(into(records));
    return std::move(records).take();
  }

  void runToRecords(Outlet outlet) {
    if (stage_.to == Stage::To::Top) {
      runToTop(std::move(outlet));
    } else if (stage_.fold != nullptr) {
      runToFold(std::move(outlet));
    } else {
      runAll(std::move(outlet));
    }
  }

  /// What each thread may keep for itself.
  [[nodiscard]] std::size_t shareOfMemory() const { return spillBudget() / 16 / workers_.size(); }

  void runToFold(Outlet outlet) {
    std::deque<FoldTable> tables;
    std::vector<KeyCensus> censuses(workers_.size());
    for (auto [worker, census] : std::views::zip(workers_, censuses))
      worker->fold = &tables.emplace_back(*stage_.fold, job_.watcher.keepsStatistics() ? &census : nullptr);
    // A table knows its own size, but not that of the strings and sketches in its states.
    outlet.afterMorsel = [&](Task& task) {
      if (task.heap.heldBytes() <= shareOfMemory() + kBlockBytes || !usesOver(kCollectingTenths) || task.cancelled)
        return;
      task.fold->drain(task);
      task.heap.clear();
    };
    runAll(outlet);
    tbb::parallel_for_each(workers_, [](const auto& worker) { worker->fold->drain(*worker); });
    for (const auto& worker : workers_) {
      std::ranges::for_each(worker->output.take(), outlet.take);
    }
    for (const KeyCensus& census : std::views::drop(censuses, 1)) censuses.front().merge(census);
    job_.watcher.keepHeaviest(stage_, censuses.front(), *workers_.front());
  }

  void runToTop(Outlet outlet) {
    std::deque<TopK> tops;
    for (const auto& worker : workers_) worker->topK = &tops.emplace_back(job_.limits.at(stage_.limitId));
    outlet.afterMorsel = [&](Task& task) {
      task.topK->absorb(task.output.take());
      if (task.topK->heldBytes() > shareOfMemory()) task.output.append(task.topK->take());
    };
    runAll(outlet);
    for (TopK& top : tops) std::ranges::for_each(top.take(), outlet.take);
  }

  std::vector<Piece> runToSample() {
    Sample sample = job_.samples.at(stage_.destinationId);
    BlockWriter picked;
    Spool records(job_.pager);
    const auto keep = [&] { std::ranges::for_each(picked.take(), into(records).take); };
    const auto pick = [&](const Piece& piece) {
      sample.pick(piece.bytes, picked);
      if (picked.openBytes() >= tuning().morselBytes || piece.bytes.size() > tuning().morselBytes) keep();
      return true;
    };
    runAll({.take = pick});
    keep();
    return std::move(records).take();
  }

  Job& job_;
  const Stage& stage_;
  StagePart* part_;
  std::span<const Feed> feeds_;
  std::vector<std::unique_ptr<JoinTable>> joins_;
  std::vector<const JoinTable*> joinAddresses_;
  /// The `read` whose files are being run.
  std::optional<std::int64_t> scanned_;
  Workers workers_ = makeWorkers(job_.pager);
};

void makeRoomForNextStage(Job& job) {
  if (crowdsNextStage()) job.pageOutKept();
  for (std::vector<Piece>& side : std::views::values(job.sides)) {
    if (crowdsNextStage()) job.pager.pageOut(side);
  }
  for (SpillingShuffle& shuffle : std::views::values(job.shuffled)) {
    if (crowdsNextStage()) shuffle.spill();
  }
}

}  // namespace

std::vector<std::size_t> feedsToRun(const Stage& stage, std::size_t begin, std::size_t end,
                                    const std::function<bool(std::size_t join)>& isSorted) {
  std::vector<std::size_t> feeds;
  for (std::size_t index = begin; index < end; ++index) {
    const Feed& feed = stage.feeds[index];
    if (feed.from == Feed::From::Join && isSorted(index))
      std::erase_if(feeds, [&](std::size_t earlier) { return std::cmp_greater_equal(earlier, feed.firstFeed); });
    feeds.push_back(index);
  }
  return feeds;
}

void keepTraces(Job& job, std::int64_t id, MorselOutput& output) {
  job.console.printAside(output.printed);
  job.counters.add(output.counters);
  for (BadRow& row : output.unreadable) job.badRows.addUnreadable(id, std::move(row));
  for (auto& [table, row] : output.rejected) job.badRows.addRejected(table, std::move(row));
}

void runWholeStage(Job& job, const Stage& stage) { StageJob(job, stage).run(); }

void runStagePart(Job& job, const Stage& stage, StagePart& part) { StageJob(job, stage, &part).runPart(); }

void rt_run_stage(Task& task, const Stage& stage) {
  Job& job = *task.job;
  job.watcher.beginStage(stage);
  try {
    releaseIfSettled(job);
    job.console.flush();
    const LastResort none(nullptr);
    job.options.distributor != nullptr ? job.options.distributor->runStage(job, stage) : runWholeStage(job, stage);
    makeRoomForNextStage(job);
  } catch (...) {
    job.stageError = std::current_exception();
  }
  job.watcher.endStage(stage);
}

void rt_end_stage(Task& task) {
  if (task.job->stageError) std::rethrow_exception(std::exchange(task.job->stageError, nullptr));
}

}  // namespace millrace::rt
