#pragma once

// Reads a text source as a stage does, into plain values.

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/abi/tuning.h"
#include "runtime/columns/fields.h"
#include "runtime/exec/stage_runner.h"
#include "runtime/formats/file_sources.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

struct ReadResult {
  /// Each row as `[field][field]` and a newline. A quoted empty field is `<>`.
  std::string rows;
  /// The message and then any context. Empty if there was no error.
  std::string error;
};

struct CsvColumn {
  std::string name;
  bool isNullable = false;
  bool isUsed = false;
};

struct ReadPlan {
  /// None reads lines.
  std::vector<CsvColumn> columns;
  ReadOptions options;
  std::size_t morselBytes = Tuning().morselBytes;
  int threads = 1;
  /// The stage fails on a row that shows as this.
  std::string failingRow = "none";
  bool stopsAfterFirstMorsel = false;
};

inline std::string showField(std::string_view text, bool isQuoted) {
  return text.empty() && isQuoted ? "<>" : "[" + std::string(text) + "]";
}

inline ReadResult readTable(const std::vector<std::string>& patterns, const ReadPlan& plan) {
  ReadResult result;
  const auto used = plan.columns.empty() ? 1 : std::ranges::count(plan.columns, true, &CsvColumn::isUsed);
  const auto run = [&](Task& task, const void* view) {
    const FieldsView& fields = static_cast<const FileView*>(view)->fields;
    for (task.row = 0; task.row < rt_fields_rows(fields); ++task.row) {
      std::string row;
      for (std::int64_t column = 0; column < used; ++column) {
        const Str field = rt_field(fields, task.row, column);
        row += showField(field.view(), field.size == 0 && rt_field_is_quoted(field));
      }
      if (row == plan.failingRow) throw JobError("failing row: ");
      task.printed += row + '\n';
    }
  };
  const auto deliver = [&](MorselOutput&& output) {
    result.rows += std::move(output).printed;
    return !plan.stopsAfterFirstMorsel;
  };

  const Tuning usual = std::exchange(tuning(), {.morselBytes = plan.morselBytes});
  static const tbb::global_control kMoreThreadsThanCores(tbb::global_control::max_allowed_parallelism, 8);
  tbb::task_arena(plan.threads).execute([&] {
    try {
      Staging staging;
      Pipes pipes("");
      Reading reading{.files = std::make_shared<InputFiles>(patterns, InputOptions(), staging, pipes),
                      .options = plan.options};
      for (const CsvColumn& column : plan.columns)
        reading.columns.push_back(
            {.shape = {.isOptional = column.isNullable, .name = column.name}, .isUsed = column.isUsed});
      if (plan.columns.empty()) {
        reading.options.format.format = Format::Lines;
        reading.columns = {{.shape = {.name = "line"}, .isUsed = true}};
      }
      Workers workers = makeWorkers();
      runStage(*openFiles(reading).front(), workers, {.run = run, .deliver = deliver});
    } catch (const JobError& error) {
      result.error = error.what() + error.context();
    }
  });
  tuning() = usual;
  return result;
}

}  // namespace millrace::rt
