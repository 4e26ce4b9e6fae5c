// Each kind of work that a task does.

#include "runtime/cluster/task.h"

#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "runtime/cluster/task_output.h"
#include "runtime/cluster/wire.h"
#include "runtime/columns/guessed_fields.h"
#include "runtime/exec/control.h"
#include "runtime/exec/job.h"
#include "runtime/exec/run_stage.h"
#include "runtime/exec/sorted_join.h"
#include "runtime/join/bloom_filter.h"
#include "runtime/shuffle/partition.h"
#include "runtime/spill/budget.h"
#include "runtime/storage/hadoop_files.h"

namespace millrace::rt {
namespace {

using Kind = Frame::Kind;

/// A task's positions start at its number shifted by so many bits.
constexpr int kPositionBits = 40;

class TaskRun {
 public:
  TaskRun(Job& job, const RoundOrder& round, TaskLink& link, Report& report)
      : job_(job), round_(round), link_(link), report_(report), output_(round, task_, link, report) {}

  void run() {
    takeOrder();
    switch (round_.work) {
      case Work::Feed: runFeed(); break;
      case Work::Deal: deal(); break;
      case Work::MarkRight: markRight(); break;
      case Work::Pair: pair(); break;
      case Work::Sample: sample(); break;
      case Work::Write: write(); break;
      case Work::AddHashes: hash(); break;
      case Work::MergeFilters: mergeFilters(); break;
    }
  }

  void close() {
    output_.close();
    report_.notes.assign_range(job_.notes.all());
    if (files_ != nullptr) report_.span = files_->span;
  }

 private:
  [[nodiscard]] const PortableStage& portable() const { return job_.program.stages[round_.stage]; }

  void takeOrder() {
    for (const std::int64_t join : round_.sides) job_.sides[join];
    Frame frame = link_.next();
    for (; frame.kind != Kind::TaskOrder; frame = link_.next()) {
      if (frame.kind == Kind::Side) job_.sides.at(frame.label).push_back(frame.piece);
      if (frame.kind != Kind::Globals) continue;
      globals_ = frame.piece;
      topLevel_.job = &job_;
      guardStack(topLevel_);
      portable().loadGlobals(topLevel_, globals_.bytes.begin());
    }
    task_ = wire::decode<TaskOrder>(frame.piece.bytes);
  }

  void forEachInput(const std::function<void(Frame)>& take) {
    for (Frame frame = link_.next(); frame.kind != Kind::End; frame = link_.next()) {
      frame.piece.part = frame.label;
      take(std::move(frame));
    }
  }

  /// In input order, which is not the order that a shuffle brings them in.
  std::vector<Piece> takeInput() {
    Spool spool(job_.pager);
    std::vector<std::int64_t> orders;
    forEachInput([&](Frame frame) {
      orders.push_back(frame.order);
      spool.add(std::move(frame.piece));
    });
    std::vector<Piece> pieces = std::move(spool).take();
    std::ranges::stable_sort(std::views::zip(orders, pieces), {}, [](const auto& entry) { return std::get<0>(entry); });
    return pieces;
  }

  SpillingShuffle& takeShuffle(std::int64_t id) {
    SpillingShuffle& shuffle = job_.shuffled.try_emplace(id, job_.pager, job_.pipes.tempDir()).first->second;
    for (Piece& piece : takeInput()) shuffle.add({.block = std::move(piece.block), .bytes = piece.bytes});
    return shuffle;
  }

  void findFiles(std::int64_t id) {
    for (const std::size_t file : task_.files) {
      const auto& [path, stamp, bytes, schema] = round_.listings.at(file);
      if (bytes || isHadoopPath(path) || access(stamp.location.c_str(), R_OK) == 0) continue;
      failTo("read", stamp.location,
             std::generic_category().message(errno) +
                 ", on an executor\nhelp: every executor must be able to read it, at the same path");
    }
    files_ = std::make_shared<InputFiles>(round_.listings, job_.pipes.tempDir());
    files_->share = task_.files;
    files_->span = task_.span;
    Job::Files& read = job_.files[id] = {.list = files_, .options = round_.read, .guessedRow = round_.guessedRow};
    if (!read.options.dateFormat.empty()) read.options.spellings.useDateFormat(read.options.dateFormat);
  }

  /// Spark may run a task again, and mix what comes of the two runs, so positions must be the same each time.
  void withPositions(Progress& progress, const std::function<void()>& work) const {
    progress.position = task_.number << kPositionBits;
    tbb::task_arena(1).execute(work);
  }

  void runFeed() {
    const Stage& stage = *portable().stage;
    const Feed& feed = stage.feeds[round_.feed];
    for (const auto& [id, skips] : round_.reads) job_.files[id].options.skipsBadRows = skips;
    job_.limits[stage.limitId] = round_.topCount;
    if (feed.from == Feed::From::Files) {
      findFiles(feed.id);
    } else if (feed.from == Feed::From::Kept) {
      job_.kept[feed.id] = takeInput();
    } else if (feed.from != Feed::From::Items) {
      takeShuffle(feed.id);
    }
    StagePart part{.feed = round_.feed,
                   .items = task_.items,
                   .firstRow = task_.firstRow,
                   .shuffledBytes = round_.shuffledBytes,
                   .marksLeft = round_.marksLeft,
                   .progress = {.morsels = task_.number == 0 ? 0 : 1, .rowsLeft = task_.rowsLeft},
                   .destination = &output_,
                   .keepTraces = [&](MorselOutput& output) { output_.keepTraces(output); }};
    const auto runPart = [&] { runStagePart(job_, stage, part); };
    job_.watcher.beginStage(stage);
    std::exception_ptr error;
    try {
      portable().usesPositions != 0 || round_.marksLeft ? withPositions(part.progress, runPart) : runPart();
    } catch (const JobError&) {
      error = std::current_exception();
    }
    job_.watcher.endStage(stage);
    report_.statistics = job_.watcher.lastTask();
    report_.rowCount = task_.rowsLeft.value_or(0) - part.progress.rowsLeft.value_or(0);
    if (error) std::rethrow_exception(error);
  }

  void deal() {
    std::vector<Piece> batch;
    std::size_t bytes = 0;
    const auto dealBatch = [&] {
      const Partition partition(std::exchange(batch, {}), round_.splitters);
      for (std::size_t range = 0; range < partition.ranges().size(); ++range) {
        for (const Piece& slice : partition.piecesOf(range))
          output_.add({.bytes = slice.bytes, .part = static_cast<std::int64_t>(range)});
      }
      bytes = 0;
    };
    // Enough for a frame in each range. With less memory to touch, it is faster.
    const std::size_t batchBytes = std::min(spillBudget() / 4, 4 * tuning().morselBytes * round_.splitters.size());
    forEachInput([&](Frame frame) {
      bytes += frame.piece.bytes.size();
      batch.push_back(std::move(frame.piece));
      if (bytes >= batchBytes) dealBatch();
    });
    dealBatch();
  }

  void markRight() {
    const std::vector<Piece> right = takeInput();
    Progress progress;
    withPositions(progress, [&] {
      Workers workers = makeWorkers(job_.pager);
      markRightSide(right, workers, progress, [&](const Piece& piece) { output_.add(piece); });
    });
  }

  void pair() {
    Workers workers = makeWorkers(job_.pager);
    pairUp(takeShuffle(0), round_.joinKind, round_.isLeftWhole, workers, [&](const Piece& piece) {
      link_.poll();
      output_.add(piece);
    });
  }

  void sample() {
    Sample sample(round_.sampledFraction, round_.sampleSeed);
    sample.skip(task_.firstRow);
    BlockWriter picked;
    forEachInput([&](const Frame& frame) {
      sample.pick(frame.piece.bytes, picked);
      for (const Piece& piece : picked.take()) output_.add(piece);
    });
  }

  void write() {
    forEachInput([&](const Frame& frame) {
      if (frame.label >= task_.firstPart && frame.label <= task_.lastPart) output_.add(frame.piece);
    });
  }

  void giveFilter(const std::function<void(std::span<char>)>& fill) {
    const Block block(round_.filterBlocks * bloom::kBlockBytes);
    const std::span filter(block.data(), round_.filterBlocks * bloom::kBlockBytes);
    std::ranges::fill(filter, 0);
    fill(filter);
    for (const auto some : std::views::chunk(filter, static_cast<std::ptrdiff_t>(tuning().morselBytes)))
      output_.add({.bytes = std::string_view(some)});
  }

  void hash() {
    giveFilter([&](std::span<char> filter) { addHashes(filter.data(), round_.filterBlocks, takeInput()); });
  }

  void mergeFilters() {
    giveFilter([&](std::span<char> filter) {
      auto at = filter.begin();
      forEachInput([&](const Frame& frame) {
        if (at == filter.end()) at = filter.begin();
        at = std::ranges::transform(frame.piece.bytes, std::span(at, filter.end()), at, std::bit_or()).out;
      });
    });
  }

  Job& job_;
  const RoundOrder& round_;
  TaskLink& link_;
  Report& report_;
  TaskOrder task_;
  TaskOutput output_;
  /// The global variables are on this heap, and their strings in this record.
  Task topLevel_;
  Piece globals_;
  std::shared_ptr<InputFiles> files_;
};

Failure failureOf(const JobError& error) {
  Failure failure{.message = error.what(), .site = error.site(), .context = error.context()};
  if (const auto* contradiction = dynamic_cast<const Contradiction*>(&error)) {
    failure.column = contradiction->column;
    failure.value = contradiction->value;
  }
  return failure;
}

}  // namespace

Report runTask(const Program& program, JobOptions options, TaskLink& link) {
  const auto round = wire::decode<RoundOrder>(link.next().piece.bytes);
  options.quiet = true;
  options.stats = round.keepsStatistics;
  Pipes pipes(options.tempDir);
  Job job(program, std::move(options), pipes);
  Report report;
  TaskRun task(job, round, link, report);
  for (const auto step : {&TaskRun::run, &TaskRun::close}) {
    try {
      (task.*step)();
    } catch (const JobError& error) {
      if (!report.failure) report.failure = failureOf(error);
    } catch (const std::bad_alloc&) {
      if (!report.failure) report.failure = failureOf(outOfMemory());
    }
  }
  return report;
}

}  // namespace millrace::rt
