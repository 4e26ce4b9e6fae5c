// Each of the three runs the script from its top. The stage that takes the input to its first shuffle is where they
// differ: the mapper runs it and ends, and the other two read what it wrote.

#include "runtime/cluster/streaming.h"

#include <tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <expected>
#include <format>
#include <ranges>

#include "runtime/abi/exit_status.h"
#include "runtime/cluster/streaming_lines.h"
#include "runtime/exec/job.h"
#include "runtime/exec/run_stage.h"
#include "runtime/join/join.h"
#include "runtime/shuffle/record.h"

namespace millrace::rt {
namespace {

using From = Feed::From;
using To = Stage::To;

std::string refusalFor(const std::string& reason) {
  return "this job cannot run under `--streaming`: " + reason + "\nhelp: `mrc submit` runs it on Spark";
}

/// Hadoop puts its settings in the environment.
std::int64_t hadoopSetting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoll(text, nullptr, 10);
}

/// Whether it can take a share of its first feed's rows, and needs nothing of the other shares.
bool takesShares(const Stage& stage) {
  return std::ranges::all_of(feedsOf(stage).subspan(1), [](const Feed& feed) {
    return feed.from == From::Join && !keepsUnmatchedRight(static_cast<JoinKind>(feed.joinKind));
  });
}

struct Halves {
  const PortableStage* map;
  const Stage* reduce;
  const Stage* output;
};

std::expected<Halves, std::string> findHalves(const Program& program) {
  const std::span stages(program.stages, static_cast<std::size_t>(program.stageCount));
  const auto isOutput = [](const PortableStage& each) { return each.stage->to == To::Output; };
  if (std::ranges::count_if(stages, isOutput) != 1) return std::unexpected("it must write exactly one table");
  const PortableStage* last = &*std::ranges::find_if(stages, isOutput);
  Halves halves{.map = last, .reduce = nullptr, .output = last->stage};
  while (halves.map->stage->feeds[0].from != From::Files) {
    const Feed& feed = halves.map->stage->feeds[0];
    const auto maker = std::ranges::find_if(stages, [&](const PortableStage& each) {
      return each.stage->destinationId == feed.id && each.stage->to != To::Side &&
             (each.stage->to == To::Kept) == (feed.from == From::Kept);
    });
    if (maker == stages.end())
      return std::unexpected("its rows come from a list or a `var`, and not straight from a `read`");
    halves.reduce = std::exchange(halves.map, &*maker)->stage;
  }
  const Stage& map = *halves.map->stage;
  if (!takesShares(map))
    return std::unexpected("it adds to old rows, or has a `union` or a right or outer join before its shuffle");
  if (map.to != To::Shuffle && map.to != To::Top)
    return std::unexpected("its input must go to a shuffle first, such as `reduce`, `aggregate` or `sort`");
  const auto readsInput = [&](const PortableStage& each) {
    return std::ranges::any_of(
        feedsOf(*each.stage), [&](const Feed& feed) { return feed.from == From::Files && feed.id == map.feeds[0].id; });
  };
  if (std::ranges::count_if(stages, readsInput) > 1) return std::unexpected("it reads its input twice");
  const bool isOneShuffle =
      halves.reduce == halves.output && halves.reduce->feeds[0].from == From::Groups && takesShares(*halves.reduce);
  if (!isOneShuffle && hadoopSetting("mapreduce_job_reduces") > 1)
    return std::unexpected("what follows its first shuffle needs all the rows, so it needs `-numReduceTasks 1`");
  return halves;
}

class Lines final : public Destination {
 public:
  /// With a first position, each record's key ends in its own, since Hadoop does not keep the order of equal keys.
  Lines(Output& output, const Program& program, GroupKeySize groupKeySize, std::optional<std::uint64_t> position)
      : Destination({}),
        output_(output),
        fingerprint_(program.fingerprint),
        groupKeySize_(groupKeySize),
        position_(position) {}

  void begin(std::vector<Shape> /*columns*/) override {}
  void finish() override { output_.write(std::exchange(lines_, {})); }

  bool add(const Piece& rows) override {
    forEachRecord(rows.bytes, [&](const char* record) { add(record); });
    return true;
  }

  void add(const char* record) {
    const std::uint64_t suffix = position_ ? std::byteswap((*position_)++) : 0;
    appendLine(lines_, fingerprint_, record, groupKeySize_ != nullptr ? groupKeySize_(rt_record_key(record)) : 0,
               {reinterpret_cast<const char*>(&suffix), position_ ? sizeof suffix : 0});
    if (lines_.size() >= kBlockBytes / 16) finish();
  }

 private:
  Output& output_;
  std::uint64_t fingerprint_;
  GroupKeySize groupKeySize_;
  std::optional<std::uint64_t> position_;
  std::string lines_;
};

class Streaming final : public Distributor {
 public:
  Streaming(StreamingRole role, Halves halves) : role_(role), halves_(halves) {
    // What the script prints must not pass for rows.
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }

  void runStage(Job& job, const Stage& stage) override {
    if (&stage != halves_.map->stage) {
      runWholeStage(job, stage);
      if (&stage == halves_.output) reportCounters(job);
      return;
    }
    if (std::exchange(hasStreamed_, true)) refuse("a loop reads its input again");
    // Every process has counted these.
    for (const auto& [name, total] : job.counters.all()) reported_[name] = total;
    reportedBadRows_ = job.badRows.count();
    if (role_ == StreamingRole::Map) {
      map(job);
    } else {
      job.shuffled.erase(stage.destinationId);
      SpillingShuffle& shuffle =
          job.shuffled.try_emplace(stage.destinationId, job.pager, job.pipes.tempDir()).first->second;
      readLines(job.program.fingerprint, [&](Piece piece) { shuffle.add(std::move(piece)); });
      if (role_ == StreamingRole::Reduce) return;
      combine(job, shuffle);
    }
    reportCounters(job);
    throw OutputClosed();
  }

  void beforeRead(std::int64_t table, ReadOptions& options) override {
    if (!options.rejects.empty()) refuse("every task would write the file of `rejects=`");
    if (table != halves_.map->stage->feeds[0].id) return;
    if (!options.fileColumn.empty()) refuse("it has a `file_column=`, and its rows come from standard input");
    // Hadoop has decompressed it.
    options.format = {
        .format = options.format.orElse(formatOfPath(options.source.empty() ? "" : options.source.front())).format};
    if (options.format.format == Format::Parquet || options.format.format == Format::Bson)
      refuse("its input is not lines of text");
    const bool hasHeader = options.hasHeader && isDelimited(options.format.format.value_or(Format::Csv));
    if (role_ == StreamingRole::Map && (hasHeader || options.skip != 0) &&
        hadoopSetting("mapreduce_map_input_start") != 0)
      refuse(
          "this mapper starts in the middle of a file, which has a header or lines to skip; set "
          "mapreduce.input.fileinputformat.split.minsize above its size");
    options.source.assign(role_ == StreamingRole::Map ? 1 : 0, "-");
  }

  void beforeWrite(Options& given) override {
    const WriteOptions options = WriteOptions::from(given);
    if (!options.partitionBy.empty()) refuse("Hadoop writes the output, so there can be no `partition_by=`");
    if (options.format == Format::Odps || options.style().form == RowForm::Records)
      refuse("its output is not lines of text");
    given["format"] = {extensionOf(options.format, Compression::None)};
    given["path"] = {outputPath()};
  }

  void beforeCounterValue() override { refuse("it uses `counter_value`, and a task knows only its own counts"); }

 private:
  [[noreturn]] static void refuse(const std::string& reason) { throw JobError(refusalFor(reason)); }
  [[nodiscard]] std::string outputPath() const { return "/dev/fd/" + std::to_string(output_.number()); }
  [[nodiscard]] GroupKeySize groupKeySize() const { return halves_.reduce->feeds[0].groupKeySize; }

  void map(Job& job) {
    constexpr int kPositionBits = 40;
    const Stage& stage = *halves_.map->stage;
    const std::int64_t first = hadoopSetting("mapreduce_task_partition") << kPositionBits;
    const std::unique_ptr<Output> output = job.staging.create(outputPath());
    const bool hasOwnOrder = stage.fold != nullptr || stage.to == To::Top;
    Lines lines(*output, job.program, groupKeySize(), hasOwnOrder ? std::nullopt : std::optional(first));
    StagePart part{.destination = &lines};
    if (halves_.map->usesPositions != 0) part.progress.position = first;
    tbb::task_arena(part.progress.position ? 1 : tbb::this_task_arena::max_concurrency()).execute([&] {
      runStagePart(job, stage, part);
    });
    lines.finish();
  }

  /// The rows of a reducer that is no fold stay as they are.
  void combine(Job& job, SpillingShuffle& shuffle) {
    const std::unique_ptr<Output> output = job.staging.create(outputPath());
    Lines lines(*output, job.program, groupKeySize(), std::nullopt);
    const auto run = [&](Task& task, const void* view) {
      const auto& sorted = *static_cast<const SortedView*>(view);
      for (std::int64_t begin = 0, end = 1; begin < sorted.count; begin = end++) {
        const char* record = sorted.records[begin];
        const auto [key, size] = partsOf(record);
        if (halves_.map->combine == nullptr) {
          task.output.commit(std::copy_n(record, size, task.output.reserve(size)));
          continue;
        }
        end = rt_group_end(sorted, begin, std::ssize(key));
        halves_.map->combine(task, {.records = sorted.records + begin, .count = end - begin}, std::ssize(key));
      }
    };
    const auto deliver = [&](const MorselOutput& given) {
      return std::ranges::all_of(given.pieces, [&](const Piece& piece) { return lines.add(piece); });
    };
    Workers workers = makeWorkers(job.pager);
    shuffle.group(nullptr, [&](Source& source) {
      rt::runStage(source, workers, {.run = run, .deliver = deliver});
      return true;
    });
    lines.finish();
  }

  void reportCounters(const Job& job) {
    const auto report = [](std::string_view group, std::string name, __int128_t amount) {
      std::ranges::replace(name, ',', ';');
      if (amount != 0) printToStandardError(std::format("reporter:counter:{},{},{}\n", group, printable(name), amount));
    };
    for (const auto& [name, total] : job.counters.all())
      report("millrace", name, total - std::exchange(reported_[name], total));
    report("millrace input", "skipped rows",
           job.badRows.count() - std::exchange(reportedBadRows_, job.badRows.count()));
  }

  StreamingRole role_;
  Halves halves_;
  FileDescriptor output_ = FileDescriptor::duplicate(STDOUT_FILENO);
  bool hasStreamed_ = false;
  std::map<std::string, __int128_t> reported_;
  std::int64_t reportedBadRows_ = 0;
};

}  // namespace

int runStreaming(const Program& program, JobOptions options) {
  const auto halves = findHalves(program);
  if (!halves) {
    printToStandardError("error: " + refusalFor(halves.error()) + "\n");
    return kWrongInput;
  }
  Streaming streaming(options.streaming.value(), *halves);
  options.distributor = &streaming;
  return runBuiltJob(program, options);
}

}  // namespace millrace::rt
