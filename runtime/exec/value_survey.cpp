#include "runtime/exec/value_survey.h"

#include <tbb/parallel_for_each.h>

#include <map>
#include <span>

#include "runtime/columns/json_guess.h"
#include "runtime/formats/text_source.h"

namespace millrace::rt {

namespace {

/// Runs `body` for each part that has no error yet, and keeps any error with it.
template <typename Part, typename Body>
void forEach(std::span<Part> parts, bool isParallel, const Body& body) {
  const auto attempt = [&](Part& part) {
    try {
      if (!part.error) body(part);
    } catch (const JobError&) {
      part.error = std::current_exception();
    }
  };
  // A sample is too small to be worth starting threads for.
  isParallel&& parts.size() > 1 ? tbb::parallel_for_each(parts, attempt)
                                : static_cast<void>(std::ranges::for_each(parts, attempt));
}

}  // namespace

ValueSurvey::ValueSurvey(Reading reading, std::vector<std::size_t> files, std::size_t morselsAtOnce)
    : reading_(std::move(reading)), spellings_(reading_.options.spellings), batch_(morselsAtOnce) {
  spellings_.isGuessed = true;
  reading_.options.spellings.isGuessed = !reading_.takesWholeDocuments;
  source_ = openText(reading_, std::move(files));
  for (Part& part : batch_) part.morsel = source_->newMorsel();
}

bool ValueSurvey::advance(ColumnGuess& row) {
  std::size_t count = 0;
  bool hasMore = true;
  // A file that cannot be opened must not hide the rows before it.
  forEach(std::span(batch_), false, [&](Part& part) {
    if (!hasMore) return;
    part.row = {};
    hasMore = false;
    ++count;
    hasMore = part.morsel->claim();
    count -= hasMore ? 0 : 1;
  });
  const std::span parts = std::span(batch_).first(count);
  forEach(parts, true, [](Part& part) { part.morsel->load(); });
  forEach(parts, false, [](Part& part) { part.morsel->confirm(); });
  forEach(parts, true, [&](Part& part) { examine(part); });
  for (Part& part : parts) {
    row.mergeRow(part.row);
    valueCount_ += std::exchange(part.valueCount, 0);
    if (part.error) std::rethrow_exception(part.error);
  }
  return hasMore;
}

bool ValueSurvey::isAtEnd() {
  try {
    return !batch_.front().morsel->claim();
  } catch (const JobError&) {
    return false;
  }
}

void ValueSurvey::examine(Part& part) const {
  for (const void* next = part.morsel->view(); next != nullptr; next = part.morsel->nextView()) {
    const FileView& view = *static_cast<const FileView*>(next);
    reading_.takesWholeDocuments ? examineDocuments(part, view) : examineFields(part, view);
    part.morsel->takeSkipped();
  }
}

void ValueSurvey::examineFields(Part& part, const FileView& view) const {
  std::size_t likely = 0;
  std::int64_t row = 0;
  // Most columns are narrowed by the same rows.
  std::map<std::int64_t, std::string> places;
  const std::function<std::string()> place = [&] {
    const auto [known, isNew] = places.try_emplace(row);
    if (isNew) known->second = part.morsel->describe(row);
    return known->second;
  };
  for (std::int64_t column = 0; column < std::ssize(reading_.columns); ++column) {
    ColumnGuess& guess = part.row.field(reading_.columns[column].shape.name, likely);
    for (row = 0; row < view.fields.rows && !guess.types().isSettled(); ++row) {
      const Cell cell =
          rt_has_cells(view) ? *rt_cell(view, row, column) : cellOf(rt_field(view.fields, row, column).view());
      if (cell.high > 0) guess.narrow(textOf(cell), spellings_, place);
    }
  }
  part.valueCount += view.fields.rows * std::ssize(reading_.columns);
}

void ValueSurvey::examineDocuments(Part& part, const FileView& view) const {
  constexpr std::int64_t kTypicalValueBytes = 16;
  std::int64_t row = 0;
  std::string known;
  const std::function<std::string()> place = [&] { return known.empty() ? known = part.morsel->describe(row) : known; };
  for (; row < view.fields.rows; ++row) {
    known.clear();
    const Str record = textOf(*rt_cell(view, row, 0));
    json::guessFromRecord(record, part.row, spellings_, place);
    part.valueCount += 1 + (record.size / kTypicalValueBytes);
  }
}

}  // namespace millrace::rt
