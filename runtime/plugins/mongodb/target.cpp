#include "runtime/plugins/mongodb/target.h"

#include <algorithm>

#include "runtime/plugins/mongodb/writers.h"
#include "runtime/shuffle/bytes.h"
#include "runtime/storage/pipes.h"

namespace millrace::rt::mongo {

Target::Target(const std::string& address, std::string tempDir, const std::function<void()>& onWait, bool holdsOthers)
    : server_(Address(address), Server::Use::Writing),
      lease_(server_, onWait, holdsOthers),
      tempDir_(std::move(tempDir)) {
  dropStaged();
}

Target::~Target() {
  try {
    if (stagedCount_ != 0) dropStaged();
  } catch (const ServerError&) {
    // The next job does it.
    return;
  }
}

void Target::dropStaged() const {
  for (const std::string& name : server_.collectionsStartingWith(stagingPrefix())) server_.drop(name);
}

std::string Target::current() const {
  if (!waiting_.empty())
    failTo("read", server_.address().name,
           "what this job appends, inserts or saves there arrives only when it ends\nhelp: read it in the next job");
  return staged_.value_or(collection());
}

bool Target::hasObjectIds() const {
  const std::vector<Document> first =
      server_.findAll(staged_.value_or(collection()), {}, {{"limit", 1}, {"projection", Document{{"_id", 1}}}});
  return !first.empty() && first.front().find("_id").value_or(bson_value_t{}).value_type == BSON_TYPE_OID;
}

void Target::requireUsable(const WriteOptions& options, std::span<const Shape> columns) const {
  const auto refuse = [&](const std::string& reason) { failTo("write", server_.address().name, reason); };
  for (const Shape& column : columns) {
    const bool isKey = std::ranges::contains(options.key, column.name);
    if (column.name.empty() || column.name.starts_with('$') ||
        (column.name.contains('.') && (isKey || options.mode == WriteMode::Insert)))
      refuse("MongoDB would take the name " + showValue(column.name) + " for an operator or a path\nhelp: `rename` it");
    if (isKey && column.isNested() && !column.is(Shape::Kind::Record))
      refuse("MongoDB would take each item of `" + printable(column.name) + "` for a key\nhelp: make it a record");
    if (column.name == "_id" && options.mode == WriteMode::Append)
      refuse(
          "rows that have an `_id` may be there already\nhelp: use mode=\"insert\" or mode=\"save\", with `key=_id`; "
          "or `drop` that column");
  }
  const std::optional<Document> about = server_.describe(collection());
  if (about && about->text("type") != "collection") refuse("it is a " + about->text("type"));
  if (about && about->part("options").find("collation") && !options.key.empty())
    refuse("it has a collation, under which different keys may be equal");
  if (!options.key.empty()) requireSameKey(server_, staged_.value_or(collection()), options.key);
}

std::unique_ptr<FileWriter> Target::write(const WriteOptions& options, std::span<const Shape> columns) {
  requireUsable(options, columns);
  if (options.mode == WriteMode::Replace || options.mode == WriteMode::Reduce) return replace(options, columns);
  const auto file = std::make_shared<FileDescriptor>(createNamelessFile(tempDir_));
  const auto keep = [this, file](std::string_view documents) {
    const std::uint64_t size = documents.size();
    if (!file->writeAll({reinterpret_cast<const char*>(&size), sizeof size}) || !file->writeAll(documents))
      failTo("write a temporary file in", tempDir_);
  };
  // A document that is saved keeps the `_id` that it has.
  return makeBatcher(RowEncoder(columns, options.mode == WriteMode::Save ? nullptr : &ids_, hasObjectIds()), keep,
                     [this, file, options] { waiting_.emplace_back(options.mode, options.key, std::move(*file)); });
}

// Like `$out`, it keeps the collection's options and indexes.
std::unique_ptr<FileWriter> Target::replace(const WriteOptions& options, std::span<const Shape> columns) {
  const std::string name = stagingPrefix() + std::to_string(++stagedCount_);
  Document create{{"create", name}};
  bson_concat(create.get(), server_.describe(collection()).value_or(Document()).part("options").get());
  server_.change(create);
  return makeBatcher(
      RowEncoder(columns, &ids_, hasObjectIds()),
      [this, name](std::string_view documents) { send(server_, name, documents); },
      [this, name, key = options.key] {
        copyIndexes(server_, collection(), name);
        indexKey(server_, name, key);
        staged_ = name;
        waiting_.clear();
      });
}

std::unique_ptr<FileWriter> Target::writeBeside(const std::string& collection, std::span<const Shape> columns) {
  server_.change({{"create", collection}});

  return makeBatcher(
      RowEncoder(columns, &ids_, false),
      [this, collection](std::string_view documents) { send(server_, collection, documents); }, [] {});
}

void Target::apply(const Waiting& waiting, const std::string& to) {
  if (!server_.describe(to)) server_.change({{"create", to}});
  indexKey(server_, to, waiting.key);
  std::string documents;
  for (std::uint64_t offset = 0, size = 0;; offset += sizeof size + size) {
    const std::int64_t count = waiting.file.readAt(offset, {reinterpret_cast<char*>(&size), sizeof size});
    if (count == 0) return;
    documents.resize(count > 0 ? size : 0);
    if (count < 0 || waiting.file.readAt(offset + sizeof size, documents) != std::ssize(documents))
      failTo("read a temporary file in", tempDir_);
    send(server_, to, documents, waiting.mode, waiting.key);
  }
}

void Target::commit() {
  const bool appends = !staged_ && std::ranges::contains(waiting_, WriteMode::Append, &Waiting::mode);
  lease_.setUnfinished(appends ? std::optional(ids_.range()) : std::nullopt);
  for (const Waiting& each : waiting_) apply(each, staged_.value_or(collection()));
  if (!std::exchange(waiting_, {}).empty()) lease_.setUnfinished(std::nullopt);
  if (!staged_) return;
  const std::string database = server_.address().database + ".";
  server_.change({{"renameCollection", database + *staged_}, {"to", database + collection()}, {"dropTarget", true}},
                 true);
  staged_.reset();
}

}  // namespace millrace::rt::mongo
