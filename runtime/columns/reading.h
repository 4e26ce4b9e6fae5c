#pragma once

#include <functional>
#include <memory>
#include <span>

#include "runtime/abi/shape.h"
#include "runtime/abi/stage.h"
#include "runtime/columns/column_names.h"
#include "runtime/columns/read_options.h"
#include "runtime/columns/text_arena.h"
#include "runtime/storage/input_files.h"

namespace millrace::rt {

class FirstValues;

struct ReadColumn {
  Shape shape;
  bool isUsed = false;
};

/// What is known of a column in a part of a source before it is read.
struct Bounds {
  Knowledge knowledge = Knowledge::Nothing;
  Cell least{.high = Cell::kNull};
  Cell greatest{.high = Cell::kNull};
};

/// Where the columns of one file's rows come from.
struct FileRead {
  static constexpr std::size_t kNoSlot = -1;

  /// A column that the file itself holds. A slot is a column of a view: those in use, and then any that are only
  /// checked.
  struct Stored {
    const Shape* shape;
    std::size_t slot;
  };
  /// A column that its path gives.
  struct Constant {
    std::size_t slot;
    Cell value;
  };

  std::size_t number = 0;
  /// For messages.
  std::string name;
  Format format = Format::Csv;
  Compression compression = Compression::None;
  std::vector<Stored> stored;
  std::vector<Constant> constants;
  /// The names of all the columns that its path gives.
  std::vector<std::string> pathColumns;
  TextArena text;
  /// For Reading::note.
  std::vector<std::string> notes;

  [[nodiscard]] std::vector<std::string> storedNames() const;
};

/// One pass over the files of a `read`.
struct Reading {
  std::shared_ptr<InputFiles> files;
  ReadOptions options;
  std::vector<ReadColumn> columns;
  /// Whether a view may be fields in place of cells.
  bool takesFields = true;
  /// For a reading without columns: a view of documents has one all the same, with the JSON of each.
  bool takesWholeDocuments = false;
  /// If set, false where no row is wanted. It is given bounds for each column in use.
  std::function<bool(std::span<const Bounds>)> mayMatch;
  std::vector<Condition> conditions;
  bool ignoresOrder = false;
  /// Tells the user of something that was taken for granted. Any thread may call it.
  std::function<void(const std::string&)> note = [](const std::string& /*text*/) {};
  /// Null unless some column was guessed to be empty.
  std::shared_ptr<FirstValues> firstValues;

  [[nodiscard]] bool isGuessed() const { return options.spellings.isGuessed; }
  [[nodiscard]] std::size_t slotCount() const;
  [[nodiscard]] FileFormat formatOf(std::size_t file) const;
  /// Nothing if its path shows that none of its rows is wanted. Throws JobError.
  [[nodiscard]] std::optional<FileRead> plan(std::size_t file) const;
  /// The bounds that a file's path gives.
  [[nodiscard]] std::vector<Bounds> boundsOf(const FileRead& file) const;
  /// Decompressed, and in UTF-8 if it is text. Throws JobError.
  [[nodiscard]] std::shared_ptr<Input> open(const FileRead& file) const;
  /// Binds the stored columns to the names that the file has.
  [[nodiscard]] Binding bind(FileRead& file, std::span<const std::string> header) const;

 private:
  [[nodiscard]] bool checksUnused() const { return options.skipsBadRows && !isGuessed(); }
};

/// The MongoDB plug-in gives this first among its exports.
using OpenCollection = std::shared_ptr<Input> (*)(const std::string& address, const Reading& reading);

}  // namespace millrace::rt
