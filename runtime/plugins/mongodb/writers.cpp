#include "runtime/plugins/mongodb/writers.h"

#include <algorithm>
#include <future>

#include "runtime/shuffle/record.h"
#include "runtime/updates/difference.h"

namespace millrace::rt::mongo {
namespace {

constexpr std::string_view kKeyIndex = "millrace_key";

class Batcher final : public FileWriter {
 public:
  Batcher(RowEncoder encoder, std::function<void(std::string_view)> take, std::function<void()> finish)
      : encoder_(std::move(encoder)), take_(std::move(take)), finish_(std::move(finish)) {}

  void add(const Piece& rows) override {
    constexpr std::size_t kBatchBytes = 2 << 20;
    forEachRecord(rows.bytes, [&](const char* record) {
      encoder_.append(record, documents_);
      if (documents_.size() >= kBatchBytes) flush();
    });
  }

  void finish() override {
    flush();
    if (taken_.valid()) taken_.get();
    finish_();
  }

 private:
  void flush() {
    if (documents_.empty()) return;
    if (taken_.valid()) taken_.get();
    taken_ = std::async(std::launch::async, [this, batch = std::exchange(documents_, {})] { take_(batch); });
  }

  RowEncoder encoder_;
  std::function<void(std::string_view)> take_;
  std::function<void()> finish_;
  std::string documents_;
  /// Last, since it waits for a thread that uses the others.
  std::future<void> taken_;
};

bool addWrite(mongoc_bulk_operation_t* bulk, const bson_t& bson, WriteMode mode, std::span<const std::string> key,
              bson_error_t* error) {
  // The driver would refuse the keys of a dict that start with `$`, which servers take as they are.
  static const Document kPlain{{"validate", false}};
  static const Document kUpsert{{"validate", false}, {"upsert", true}};
  if (mode == WriteMode::Append) return mongoc_bulk_operation_insert_with_opts(bulk, &bson, kPlain.get(), error);
  const Document document(bson);
  Document filter;
  for (const std::string& name : key) filter.add(name, Document{{"$eq", document.find(name).value()}});
  if (mode == WriteMode::Save)
    return mongoc_bulk_operation_replace_one_with_opts(bulk, filter.get(), &bson, kUpsert.get(), error);
  return mongoc_bulk_operation_update_one_with_opts(bulk, filter.get(), Document{{"$setOnInsert", document}}.get(),
                                                    kUpsert.get(), error);
}

}  // namespace

std::unique_ptr<FileWriter> makeBatcher(RowEncoder encoder, std::function<void(std::string_view)> take,
                                        std::function<void()> finish) {
  return std::make_unique<Batcher>(std::move(encoder), std::move(take), std::move(finish));
}

void send(const Server& server, const std::string& collection, std::string_view documents, WriteMode mode,
          std::span<const std::string> key) {
  // The durable write that commits them comes later in the server's journal.
  server.write(collection, false, [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
    for (bson_t each; !documents.empty(); documents.remove_prefix(each.len)) {
      bson_init_static(&each, reinterpret_cast<const std::uint8_t*>(documents.begin()),
                       bytes::load<std::uint32_t>(documents.begin()));
      if (!addWrite(bulk, each, mode, key, error)) return false;
    }
    return true;
  });
}

void indexKey(const Server& server, const std::string& collection, const std::vector<std::string>& key) {
  if (key.empty() || key == std::vector<std::string>{"_id"}) return;
  const auto isAlike = [&](const Document& index) {
    return index.number("unique") != 0 && !index.find("partialFilterExpression") &&
           std::ranges::is_permutation(index.part("key").names(), key);
  };
  if (std::ranges::any_of(server.indexesOf(collection), isAlike)) return;
  Document fields;
  for (const std::string& name : key) fields.add(name, 1);
  server.change({{"createIndexes", collection},
                 {"indexes", std::vector{Document{{"key", fields}, {"name", kKeyIndex}, {"unique", true}}}}});
}

void requireSameKey(const Server& server, const std::string& collection, const std::vector<std::string>& key) {
  for (const Document& index : server.indexesOf(collection)) {
    const std::string difference = index.text("name") == kKeyIndex ? differenceOf(index.part("key").names(), key) : "";
    if (!difference.empty()) refuseChange(server.address().name, "key", difference);
  }
}

void copyIndexes(const Server& server, const std::string& from, const std::string& to) {
  std::vector<Document> indexes = server.indexesOf(from);
  std::erase_if(indexes, [](const Document& index) { return index.text("name") == "_id_" || index.find("clustered"); });
  if (!indexes.empty()) server.change({{"createIndexes", to}, {"indexes", indexes}});
}

}  // namespace millrace::rt::mongo
