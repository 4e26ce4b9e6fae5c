#include "runtime/exec/column_survey.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <array>

#include "runtime/exec/value_survey.h"
#include "runtime/formats/layouts.h"
#include "runtime/formats/parquet_plugin.h"
#include "runtime/storage/partition_path.h"
#include "runtime/time/time_text.h"
#include "runtime/values/write_number.h"

namespace millrace::rt {

namespace {

/// A sample of files ends with the morsel that brings it to this many values, or else after this many morsels.
constexpr std::int64_t kSampledValues = 4096;
constexpr int kSampledMorsels = 8;
constexpr int kSampledPipeMorsels = 32;
constexpr std::size_t kMorselsPerThread = 4;
constexpr std::string_view kNameThem = "\nhelp: name them, as in `columns=(name: string, age: int?)`";

struct NoColumns : JobError {
  using JobError::JobError;
};

using Files = std::vector<std::size_t>;

/// Whether a job that was compiled for one would read the other's values the same.
bool readAlike(const Shape& one, const Shape& other) {
  const auto strictness = [](const Shape& shape) {
    return std::pair(shape.takesOnlyStrings(), shape.text == Shape::Text::Unseen);
  };
  return one.kind == other.kind && one.scale == other.scale && one.name == other.name &&
         strictness(one) == strictness(other) && std::ranges::equal(one.parts, other.parts, readAlike);
}

/// Two folders are two values, so a name is text unless it is spelt just as its value would be.
FieldTypes typesOfFolder(const std::string& name) {
  TextArena padded;
  const Str text = borrowed(padded.copy(name));
  const FieldTypes types = FieldTypes().with(text, {});
  const Shape::Kind kind = types.kind();
  Cell cell{};
  std::array<char, kMaxNumberBytes + kPadding> room{};
  char* end = nullptr;
  if (kind != Shape::Kind::String && parseValue(text, {.kind = kind}, {}, cell)) {
    if (kind == Shape::Kind::Bool) end = rt_write_bool(room.data(), cell.low != 0);
    if (kind == Shape::Kind::Int) end = rt_write_int(room.data(), cell.low);
    if (kind == Shape::Kind::Date) end = rt_write_date(room.data(), cell.low);
    if (kind == Shape::Kind::Timestamp) end = rt_write_timestamp(room.data(), cell.low);
  }
  if (end == nullptr || name != std::string_view(room.data(), end)) return FieldTypes(FieldTypes::String);
  return FieldTypes(FieldTypes::String | (1 << std::to_underlying(kind)));
}

class Survey {
 public:
  Survey(const std::shared_ptr<InputFiles>& files, const ReadOptions& options, bool isWhole, Notes* notes = nullptr)
      : reading_{.files = files, .options = options}, isWhole_(isWhole) {
    reading_.options.fileColumn.clear();
    if (notes != nullptr) reading_.note = [notes](const std::string& text) { notes->add(text); };
  }

  Guess run() && {
    const InputFiles& files = *reading_.files;
    if (files.size() == 0 && files.tableSchema() == nullptr)
      throw JobError("there is no file to take the columns from" + std::string(kNameThem));
    if (files.size() == 0) takeSchema(OdpsSchema::parse(*files.tableSchema(), std::string(kSchemaFileName)));
    for (const auto& [format, numbers] : filesByKind()) {
      if (!guess_.fault.empty()) break;
      if (format == Format::Parquet) takeParquet(numbers);
      if (format == Format::Odps) takeOdps(numbers);
      if (format == Format::Csv) takeDelimited(numbers);
      if (format == Format::Json) takeDocuments(numbers);
    }
    if (guess_.row.fields().empty() && !guess_.fault.empty()) throw JobError(guess_.fault);
    if (guess_.row.fields().empty())
      throw NoColumns(printable(inputName(files.path(0))) + " is empty, so its columns are not known" +
                      std::string(kNameThem));
    takePartitions();
    guess_.isFinal = guess_.isFinal || isWhole_ || files.hasPipes();
    return std::move(guess_);
  }

 private:
  /// In the order of each kind's first file.
  [[nodiscard]] std::vector<std::pair<Format, Files>> filesByKind() const {
    std::vector<std::pair<Format, Files>> kinds;
    for (std::size_t file = 0; file < reading_.files->size(); ++file) {
      Format kind = *reading_.formatOf(file).format;
      if (kind == Format::Tsv) kind = Format::Csv;
      if (hasDocuments(kind)) kind = Format::Json;
      const auto known = std::ranges::find(kinds, kind, &std::pair<Format, Files>::first);
      (known == kinds.end() ? kinds.emplace_back(kind, Files()) : *known).second.push_back(file);
    }
    return kinds;
  }

  void takeStated(std::span<const Shape> columns, const std::string& place) {
    const bool isFirst = guess_.row.fields().empty();
    for (const Shape& column : columns) {
      // A column that only a later file has is the job's to refuse.
      if (isFirst || guess_.row.find(column.name) != nullptr)
        guess_.row.field(column.name).merge(ColumnGuess::stated(column, place));
    }
  }

  void takeSchema(const OdpsSchema& schema) {
    takeStated(schema.columns, std::string(kSchemaFileName));
    for (const Shape& column : schema.partitions)
      statedPartitions_.append(ColumnGuess::stated(column, std::string(kSchemaFileName)));
  }

  void takeOdps(const Files& files) {
    const std::string* last = nullptr;
    for (const std::size_t file : files) {
      const std::string* schema = reading_.files->schema(file).get();
      if (std::exchange(last, schema) != schema || schema == nullptr) takeSchema(odpsSchemaOf(*reading_.files, file));
    }
  }

  void takeParquet(const Files& files) {
    for (const std::size_t file : std::span(files).first(isWhole_ ? files.size() : 1)) {
      const FileRead read = *reading_.plan(file);
      const auto [shapes, areSure] = parquetPlugin().columnsOf(reading_, read, isWhole_ || reading_.files->hasPipes());
      takeStated(shapes, printable(read.name));
      guess_.isFinal = guess_.isFinal && areSure && files.size() == 1;
    }
  }

  void takeDelimited(const Files& files) {
    Reading reading = reading_;
    for (auto file = files.begin(); file != files.end() && reading.columns.empty(); ++file) {
      for (const std::string& name : findColumnNames(reading_, *file)) {
        reading.columns.push_back({.shape = {.isOptional = true, .name = name}, .isUsed = true});
        guess_.row.field(name);
      }
    }
    if (!reading.columns.empty()) takeValues(std::move(reading), files);
  }

  void takeDocuments(const Files& files) {
    Reading reading = reading_;
    reading.takesWholeDocuments = guess_.isOpenEnded = true;
    takeValues(std::move(reading), files);
  }

  void takeValues(Reading reading, const Files& files) {
    ValueSurvey survey(std::move(reading), files,
                       isWhole_ ? kMorselsPerThread * tbb::this_task_arena::max_concurrency() : 1);
    const bool hasPipes = reading_.files->hasPipes();
    const auto wantsMore = [&](int morsels) {
      if (isWhole_ || guess_.row.fields().empty()) return true;
      return hasPipes ? morsels < kSampledPipeMorsels
                      : morsels < kSampledMorsels && survey.valueCount() < kSampledValues;
    };
    try {
      for (int morsels = 0; wantsMore(morsels); morsels += !hasPipes || survey.valueCount() != 0 ? 1 : 0) {
        if (!survey.advance(guess_.row)) return;
      }
      guess_.isFinal = guess_.isFinal && !hasPipes && survey.isAtEnd();
    } catch (const TooManyColumns&) {
      throw;
    } catch (const JobError& error) {
      guess_.fault = (error.context().empty() ? "" : error.context() + ": ") + error.what();
    }
  }

  void takePartitions() {
    ColumnGuess keys;
    for (std::size_t file = 0; file < reading_.files->size(); ++file) {
      const std::string& path = reading_.files->path(file);
      for (const auto& [key, value] : partitionOf(path)) {
        keys.field(key).narrow(value ? typesOfFolder(*value) : FieldTypes(), value.value_or(""),
                               [&] { return "the path " + printable(path); });
      }
    }
    for (const ColumnGuess& key : keys.fields()) guess_.row.append(key);
    for (const ColumnGuess& key : statedPartitions_.fields()) guess_.row.append(key);
  }

  Reading reading_;
  bool isWhole_;
  Guess guess_{.isFinal = true};
  ColumnGuess statedPartitions_;
};

}  // namespace

bool Guess::widen(const Guess& surveyed) {
  const Shape before = row.rowShape();
  for (const ColumnGuess& column : surveyed.row.fields()) {
    if (surveyed.isOpenEnded || row.find(column.name()) != nullptr) row.field(column.name()).merge(column);
  }
  // In the order that they would have had, had the survey come first.
  if (surveyed.isOpenEnded) row.orderAs(surveyed.row);
  isFinal = !surveyed.isOfOneValue;
  fault = surveyed.fault;
  return !std::ranges::equal(row.rowShape().parts, before.parts, readAlike);
}

Guess sampleColumns(const std::shared_ptr<InputFiles>& files, const ReadOptions& options) {
  return Survey(files, options, false).run();
}

Guess surveyColumns(const std::shared_ptr<InputFiles>& files, const ReadOptions& options, Notes* notes) {
  return Survey(files, options, true, notes).run();
}

std::optional<Guess> guessIfAnyRows(const std::shared_ptr<InputFiles>& files, const ReadOptions& options,
                                    bool isWhole) {
  try {
    return Survey(files, options, isWhole).run();
  } catch (const NoColumns&) {
    return std::nullopt;
  }
}

}  // namespace millrace::rt
