#include "runtime/plugins/parquet/binder.h"

#include <numeric>
#include <ranges>

#include "runtime/plugins/parquet/leaf_reader.h"

namespace millrace::rt::pq {
namespace {

using Kind = Shape::Kind;

std::vector<std::string> namesOf(std::span<const Field> fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.shape.name);
  return names;
}

/// The parts of a list or a map have no names, and only the last is looked into.
const Field* find(std::span<const Field> fields, std::span<const std::string> path) {
  const auto found = std::ranges::find_last_if(
      fields, [&](const Field& field) { return looseName(field.shape.name) == path.front(); });
  if (found.empty()) return nullptr;
  return path.size() == 1 ? &found.front() : find(found.front().parts, path.subspan(1));
}

std::string spellPath(std::span<const std::string> path) {
  std::string text;
  for (const std::string& name : path) text += (text.empty() || name.empty() ? "" : ".") + printable(name);
  return "`" + text + "`";
}

Binding byPosition(const Field& field, const Shape& wanted) {
  const Kind kind = field.shape.kind;
  const bool isAlike =
      wanted.is(Kind::Tuple) ? kind == Kind::Record : kind == (wanted.is(Kind::Set) ? Kind::List : wanted.kind);
  if ((field.shape.isNested() || wanted.isNested()) && (!isAlike || field.parts.size() != wanted.parts.size()))
    return std::unexpected("it has " + withArticle(field.wholeShape()) + " where " + withArticle(wanted) +
                           " is wanted");
  std::vector<std::uint32_t> positions(wanted.parts.size());
  std::ranges::iota(positions, 0U);
  return positions;
}

bool holdsOtherBytes(const File& file, const Field& field) {
  return field.leaf >= 0 && isBinary(file.describe(field.leaf)) && holdsMisfit(file, field.leaf, {});
}

}  // namespace

bool Binder::isInAnyFile(const Path& path, const File& open, const FileRead& read,
                         const std::function<bool(const File&, const Field&)>& test) const {
  const auto isIn = [&](const File& file, const std::string& name) {
    const Field* field = find(file.columns(), path);
    return field != nullptr && inFile(name, [&] { return test(file, *field); });
  };
  if (isIn(open, read.name)) return true;
  Reading all = reading_;
  all.mayMatch = nullptr;
  all.columns.clear();
  for (std::size_t number = 0; number < all.files->size() && !all.files->hasPipes(); ++number) {
    if (number == read.number || all.formatOf(number).format != Format::Parquet) continue;
    if (const FileRead other = *all.plan(number); isIn(File(all, other), other.name)) return true;
  }
  return false;
}

void Binder::addAbsent(std::vector<std::string>& names, const Shape& wanted, const Path& parent, const File& file,
                       FileRead& read) {
  Path path = parent;
  path.push_back(looseName(wanted.name));
  if (reading_.isGuessed() || !wanted.isOptional || std::ranges::contains(names, wanted.name) ||
      std::ranges::contains(names, path.back(), looseName))
    return;
  if (!exists_.contains(path)) exists_[path] = isInAnyFile(path, file, read, [](auto&&...) { return true; });
  if (!exists_[path]) return;
  names.push_back(wanted.name);
  read.notes.push_back(spellPath(path) + " is null in the rows of files that lack it");
}

BoundField Binder::bindField(const File& file, FileRead& read, const Field& field, const Shape& wanted, Path path) {
  path.push_back(looseName(field.shape.name));
  Binding positions = byPosition(field, wanted);
  if (field.shape.is(Kind::Record) && wanted.is(Kind::Record) && !wanted.parts.empty()) {
    std::vector<std::string> names = namesOf(field.parts);
    std::vector<std::string> wantedNames;
    for (const Shape& part : wanted.parts) {
      wantedNames.push_back(part.name);
      addAbsent(names, part, path, file, read);
    }
    positions = reading_.isGuessed() ? bindGuessedColumns(wantedNames, names, {}) : bindColumns(wantedNames, names);
  }
  if (!positions) throw JobError(printable(read.name) + ", column " + spellPath(path) + ": " + positions.error());

  BoundField bound{.field = &field, .shape = &wanted};
  for (const auto& [position, part] : std::views::zip(*positions, wanted.parts)) {
    bound.parts.push_back(position < field.parts.size() ? bindField(file, read, field.parts[position], part, path)
                                                        : BoundField{.field = nullptr, .shape = &part});
  }
  if (!wanted.is(Kind::String)) return bound;
  if (reading_.isGuessed() && field.shape.isTime())
    read.notes.push_back(spellPath(path) + " is read as text, since it holds nanoseconds or a year outside 1 to 9999");
  if (!isBinary(file.describe(field.leaf))) return bound;
  // Every task would read the column in every file.
  constexpr std::uint64_t kMostOnCluster = std::uint64_t{4} << 30;
  if (!isBase64_.contains(path) && reading_.files->share && reading_.files->totalBytes() > kMostOnCluster) {
    throw JobError(
        printable(read.name) + ", column " + spellPath(path) +
        ": whether plain binary is text depends on all the files, and on a cluster the limit for that is 4 GiB\n"
        "help: `mrc run` can copy them to Parquet in which it is marked as text");
  }
  if (!isBase64_.contains(path)) isBase64_[path] = isInAnyFile(path, file, read, holdsOtherBytes);
  bound.isBase64 = isBase64_[path];
  if (bound.isBase64)
    read.notes.push_back(spellPath(path) + " is read as base64, since it holds bytes that are not UTF-8");
  return bound;
}

std::vector<BoundColumn> Binder::bind(const File& file, FileRead& read) {
  std::vector<std::string> names = namesOf(file.columns());
  for (const FileRead::Stored& column : read.stored) addAbsent(names, *column.shape, {}, file, read);
  const Binding positions = reading_.bind(read, names);
  if (!positions) throw JobError(printable(read.name) + ": " + positions.error());
  std::vector<BoundColumn> columns;
  for (const auto& [position, column] : std::views::zip(*positions, read.stored)) {
    if (column.slot == FileRead::kNoSlot) continue;
    if (position < file.columns().size()) {
      columns.push_back(
          {.bound = bindField(file, read, file.columns()[position], *column.shape, {}), .slot = column.slot});
    } else {
      read.constants.push_back({.slot = column.slot, .value = kNullCell});
    }
  }
  return columns;
}

}  // namespace millrace::rt::pq
