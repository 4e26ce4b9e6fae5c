#include "runtime/cluster/cluster_stage.h"

#include <algorithm>
#include <set>

#include "runtime/cluster/cluster_output.h"
#include "runtime/cluster/round.h"
#include "runtime/exec/file_scan.h"
#include "runtime/exec/job.h"
#include "runtime/exec/run_stage.h"
#include "runtime/values/list.h"

namespace millrace::rt {
namespace {

using From = Feed::From;

class ClusterStage {
 public:
  ClusterStage(Job& job, Cluster& cluster, const Stage& stage) : job_(job), cluster_(cluster), stage_(stage) {
    const std::span stages(job.program.stages, static_cast<std::size_t>(job.program.stageCount));
    common_.stage = std::ranges::find(stages, &stage, &PortableStage::stage) - stages.begin();
    common_.keepsStatistics = job.watcher.keepsStatistics();
    for (const auto& [id, read] : job.files) common_.reads.emplace_back(id, read.options.skipsBadRows);
    if (stage.to == Stage::To::Top) common_.topCount = job.limits.at(stage.limitId);
    for (const Feed& feed : feedsOf(stage)) {
      if (feed.from == From::Join) broadcastIfSmall(feed);
    }
  }

  void run() {
    const std::int64_t id = stage_.destinationId;
    Outlet outlet{.order = common_};
    if (const auto limit = job_.limits.find(id); limit != job_.limits.end()) outlet.rowsLeft = limit->second;
    if (stage_.to == Stage::To::Output) {
      runToOutput(outlet);
      return;
    }
    Dataset records;
    outlet.accept = Round::addingTo(records);
    runFeeds(0, feedsOf(stage_).size(), outlet);
    if (stage_.to != Stage::To::Kept) {
      cluster_.waiting[id] = std::move(records);
      return;
    }
    cluster_.kept[id] = job_.samples.contains(id) ? sampleOf(records) : std::move(records);
    job_.kept[id] = {};
  }

 private:
  /// Where the rows of some feeds go.
  struct Outlet {
    RoundOrder order;
    Round::Accept accept;
    std::optional<std::int64_t> rowsLeft;
    bool isDone = false;
  };

  [[nodiscard]] Round roundFor(RoundOrder order) const {
    return {job_, cluster_.spark, cluster_.sizes, std::move(order)};
  }
  [[nodiscard]] Dataset takeWaiting(std::int64_t id) { return std::move(cluster_.waiting.extract(id).mapped()); }

  [[nodiscard]] std::vector<TaskPlan> shareOut(const Dataset& rows) const {
    return shareSlices(rows, cluster_.countTasks(bytesIn(rows)));
  }

  static std::vector<TaskPlan> numbered(std::vector<TaskPlan> tasks, std::int64_t first = 0) {
    for (TaskPlan& task : tasks) task.order.number = first++;
    return tasks;
  }

  /// Which right rows have no match is known only once all the left have been seen, so such a join is always sorted.
  void broadcastIfSmall(const Feed& join) {
    if (keepsUnmatchedRight(static_cast<JoinKind>(join.joinKind)) ||
        bytesIn(cluster_.waiting.at(join.id)) > cluster_.sizes.broadcastBytes)
      return;
    common_.sides.push_back(join.id);
    for (Piece& piece : cluster_.bring(job_, takeWaiting(join.id)))
      sides_.push_back({.kind = Frame::Kind::Side, .label = join.id, .piece = std::move(piece)});
  }

  [[nodiscard]] bool isSorted(std::size_t join) const {
    return !std::ranges::contains(common_.sides, stage_.feeds[join].id);
  }

  /// A task for each range of whole groups, in order.
  std::vector<TaskPlan> shuffle(const Dataset& records, GroupKeySize groupKeySize) {
    const std::size_t count = cluster_.countTasks(bytesIn(records));
    Round deal = roundFor({.work = Work::Deal, .givesRecords = false});
    if (count > 1) deal.order.splitters = splittersFor(records, count, groupKeySize);
    return deal.order.splitters.size() > 1 ? deal.shuffle(numbered(shareSlices(records, count)))
                                           : shareSlices(records, 1);
  }

  void runFeeds(std::size_t begin, std::size_t end, Outlet& outlet) {
    for (const std::size_t index : feedsToRun(stage_, begin, end, [&](std::size_t join) { return isSorted(join); })) {
      if (outlet.isDone || outlet.rowsLeft == 0) return;
      if (stage_.feeds[index].from != From::Join) {
        runFeed(index, outlet);
      } else if (isSorted(index)) {
        runSortedJoin(index, outlet);
      }
    }
  }

  [[nodiscard]] std::vector<Listing> listingsOf(const InputFiles& files) const {
    const bool isSmall = files.totalBytes() <= cluster_.sizes.smallBytes;
    std::vector<Listing> listings;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (const auto reason = files.hasPipes() ? whyNotRead(files.path(i)) : std::nullopt) throw JobError(*reason);
      listings.push_back(files.listing(i, /*withBytes=*/isSmall));
    }
    return listings;
  }

  void runFeed(std::size_t index, Outlet& outlet) {
    const Feed& feed = stage_.feeds[index];
    RoundOrder order = outlet.order;
    std::vector<TaskPlan> tasks;
    if (feed.from == From::Files) {
      const Reading reading = readingFor(job_, feed);
      order.listings = listingsOf(*reading.files);
      order.read = reading.options;
      order.guessedRow = job_.files.at(feed.id).guessedRow;
      tasks = shareFiles(reading, cluster_.sizes, cluster_.spark.countSlots());
    } else if (feed.from == From::Items) {
      tasks = shareItems((*feed.items)->size, 1);
    } else if (feed.from == From::Kept) {
      tasks = shareOut(cluster_.kept.at(feed.id));
    } else {
      const Dataset records = takeWaiting(feed.id);
      order.shuffledBytes = bytesIn(records);
      tasks = feed.from == From::Total ? std::vector<TaskPlan>{{.inputs = records, .bytes = bytesIn(records)}}
                                       : shuffle(records, feed.groupKeySize);
    }
    runTasks(index, std::move(order), std::move(tasks), outlet);
  }

  void runTasks(std::size_t index, RoundOrder order, std::vector<TaskPlan> tasks, Outlet& outlet) {
    const Feed& feed = stage_.feeds[index];
    order.feed = index;
    Round round = roundFor(std::move(order));
    round.sides = sides_;
    round.needsGlobals = true;
    round.rowsLeft = outlet.rowsLeft;
    round.onProgress = [&](const TaskPlan& task) { job_.watcher.advance(feed, task.bytes); };
    Task unused;
    job_.watcher.beginFeed(feed, feed.from == From::Files ? job_.files.at(feed.id).list->totalBytes() : bytesIn(tasks),
                           unused);

    std::optional<bool> wantsMore;
    if (feed.from == From::Items && !tasks.empty()) {
      // A short list may stand for much work, such as files to fetch or rows to make up.
      wantsMore = round.tryHere(numbered(tasks, taskCount_).front(), outlet.accept);
      if (!wantsMore)
        tasks = shareItems((*feed.items)->size, std::min(2 * cluster_.spark.countSlots(), cluster_.sizes.mostTasks));
    }
    const std::int64_t first = std::exchange(taskCount_, taskCount_ + std::ssize(tasks));
    outlet.isDone = !(wantsMore ? *wantsMore : round.run(numbered(std::move(tasks), first), outlet.accept));
    outlet.rowsLeft = round.rowsLeft;
    job_.watcher.endFeed(feed);
  }

  void runSortedJoin(std::size_t index, Outlet& outlet) {
    const Feed& feed = stage_.feeds[index];
    Dataset sides = roundFor({.work = Work::MarkRight}).collect(numbered(shareOut(takeWaiting(feed.id))));
    Outlet left{.order = common_, .accept = Round::addingTo(sides)};
    left.order.marksLeft = true;
    std::exception_ptr error;
    try {
      runFeeds(static_cast<std::size_t>(feed.firstFeed), index, left);
    } catch (const JobError&) {
      // With a table, the rows before this one would have gone on, and might have failed first or been enough.
      error = std::current_exception();
    }
    const Dataset pairs =
        roundFor(
            {.work = Work::Pair, .joinKind = static_cast<JoinKind>(feed.joinKind), .isLeftWhole = error == nullptr})
            .collect(shuffle(std::exchange(sides, {}), nullptr));
    runTasks(index, outlet.order, shuffle(pairs, nullptr), outlet);
    if (error && !outlet.isDone) std::rethrow_exception(error);
  }

  Dataset sampleOf(const Dataset& records) {
    const Sample& sample = job_.samples.at(stage_.destinationId);
    return roundFor({.work = Work::Sample, .sampledFraction = sample.fraction(), .sampleSeed = sample.seed()})
        .collect(shareOut(records));
  }

  void runToOutput(Outlet& outlet) {
    ClusterOutput output(job_, cluster_, headingsOf(stage_));
    output.instruct(outlet.order);
    outlet.accept = [&](Report& report, Slice rows) { return output.accept(report, std::move(rows)); };
    runFeeds(0, feedsOf(stage_).size(), outlet);
    output.finish();
  }

  Job& job_;
  Cluster& cluster_;
  const Stage& stage_;
  /// What all of its feeds' tasks are told, and the right sides that they are sent.
  RoundOrder common_;
  std::vector<Frame> sides_;
  std::int64_t taskCount_ = 0;
};

}  // namespace

void runOnCluster(Job& job, Cluster& cluster, const Stage& stage) { ClusterStage(job, cluster, stage).run(); }

}  // namespace millrace::rt
