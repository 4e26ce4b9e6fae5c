#include "runtime/columns/cell_morsel.h"

#include <algorithm>

namespace millrace::rt {

void CellBatch::start(std::size_t slotCount) {
  constexpr std::size_t kCells = 8192;
  constexpr std::size_t kMostRows = 1024;
  constexpr std::size_t kLeastRows = 32;
  capacity_ = std::min(std::clamp(kCells / (slotCount + 1), kLeastRows, kMostRows), tuning().morselBytes);
  cells_.reserve((slotCount + 1) * stride());
  text.clear();
  problems.clear();
}

const void* CellMorsel::view() {
  end_ = 0;
  decodeNext();
  return &view_;
}

const void* CellMorsel::nextView() {
  if (fatal_) {
    const auto raiseHere = [&](auto error) {
      error.setContext(locateRecord(first_ + fatal_->row).place);
      throw std::move(error);
    };
    fatal_->contradiction ? raiseHere(*fatal_->contradiction) : raiseHere(JobError(fatal_->message));
  }
  if (end_ == recordCount()) return nullptr;
  decodeNext();
  return &view_;
}

BadRow CellMorsel::locate(std::int64_t row) const {
  const auto index = static_cast<std::size_t>(row);
  return locateRecord(first_ + (index < origins_.size() ? origins_[index] : index));
}

void CellMorsel::skip(BadRow row, std::string_view message) {
  row.reason = message.substr(0, message.find('\n'));
  skipped_.push_back(std::move(row));
}

void CellMorsel::decodeNext() {
  batch_.start(slotCount_);
  fatal_.reset();
  origins_.clear();
  first_ = end_;
  end_ = std::min(first_ + batch_.capacity(), recordCount());
  std::size_t rows = end_ - first_;
  if (rows != 0) decode(first_, rows, batch_);
  if (!batch_.problems.empty()) rows = settleProblems(rows);
  for (const auto& [slot, value] : file().constants) std::fill_n(batch_.column(slot), rows, value);
  view_ = {.fields = {.rows = static_cast<std::int64_t>(rows)},
           .cells = batch_.column(0),
           .cellStride = static_cast<std::int64_t>(batch_.stride())};
}

std::size_t CellMorsel::settleProblems(std::size_t count) {
  std::ranges::stable_sort(batch_.problems, {}, &CellBatch::Problem::row);
  auto problem = batch_.problems.begin();
  for (std::uint32_t row = 0; row < count && !fatal_; ++row) {
    if (problem == batch_.problems.end() || problem->row != row) {
      origins_.push_back(row);
      continue;
    }
    const bool isSkipped = reading_.options.skipsBadRows && problem->canBeSkipped && !problem->contradiction;
    if (!problem->message.empty() && !isSkipped) {
      fatal_ = *problem;
    } else if (!problem->message.empty()) {
      skip(locateRecord(first_ + row), problem->message);
    }
    while (problem != batch_.problems.end() && problem->row == row) ++problem;
  }
  for (std::size_t slot = 0; slot < slotCount_; ++slot) {
    Cell* cells = batch_.column(slot);
    for (std::size_t row = 0; row < origins_.size(); ++row) cells[row] = cells[origins_[row]];
  }
  return origins_.size();
}

}  // namespace millrace::rt
