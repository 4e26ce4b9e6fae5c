#pragma once

#include <map>

#include "runtime/plugins/parquet/file.h"

namespace millrace::rt::pq {

/// A field of a file with the shape that it is read as. It has only the parts that are wanted, in the order wanted.
struct BoundField {
  /// Null if this file lacks it.
  const Field* field;
  const Shape* shape;
  bool isBase64 = false;
  std::vector<BoundField> parts;
};

struct BoundColumn {
  BoundField bound;
  std::size_t slot;
};

/// Finds the columns of a `read` in each of its Parquet files. Two things depend on all the files, so that a row reads
/// the same whichever holds it: whether a binary column is text, and whether a missing name is a mistake.
class Binder {
 public:
  explicit Binder(const Reading& reading) : reading_(reading) {}

  /// A column that the file lacks becomes a constant of `read`. Throws JobError.
  [[nodiscard]] std::vector<BoundColumn> bind(const File& file, FileRead& read);

 private:
  /// Loose names, from the column down.
  using Path = std::vector<std::string>;

  BoundField bindField(const File& file, FileRead& read, const Field& field, const Shape& wanted, Path path);
  /// Adds the names of wanted fields that are only in other files.
  void addAbsent(std::vector<std::string>& names, const Shape& wanted, const Path& parent, const File& file,
                 FileRead& read);
  /// Whether `test` holds for the field in any file that has it.
  bool isInAnyFile(const Path& path, const File& open, const FileRead& read,
                   const std::function<bool(const File&, const Field&)>& test) const;

  const Reading& reading_;
  std::map<Path, bool> exists_;
  std::map<Path, bool> isBase64_;
};

}  // namespace millrace::rt::pq
