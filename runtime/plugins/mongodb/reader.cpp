#include "runtime/plugins/mongodb/reader.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "runtime/plugins/mongodb/query.h"
#include "runtime/plugins/mongodb/server.h"
#include "runtime/storage/read_ahead.h"

namespace millrace::rt::mongo {
namespace {

constexpr std::int64_t kPieceBytes = 2 << 20;

template <typename Action>
auto withRetries(const Action& action) {
  constexpr int kTries = 3;
  for (int tries = 1;; ++tries) {
    try {
      return action();
    } catch (const ServerError& error) {
      if (!error.mayPass || tries == kTries) throw;
    }
  }
}

/// Cuts a collection into ranges of `_id`s as it goes. Each is one short query, so no cursor waits long enough to time
/// out, and one that fails can be asked again. Their bounds are those of the index, which orders `_id`s of all types.
class Ranges {
 public:
  Ranges(std::shared_ptr<const Server> server, Query query, std::int64_t documentBytes)
      : server_(std::move(server)), query_(std::move(query)), documentBytes_(documentBytes) {}

  static MakePiece claim(const std::shared_ptr<Ranges>& self) {
    if (!self->next_) return nullptr;
    const Document begin = *self->next_;
    self->next_ = withRetries([&] { return self->endOf(begin); });
    return [self, begin, end = self->next_] { return withRetries([&] { return self->fetch(begin, end); }); };
  }

 private:
  static Document optionsFrom(const Document& begin) {
    const Document byId{{"_id", 1}};
    Document options{{"hint", byId}, {"sort", byId}};
    return begin.empty() ? options : options.add("min", begin);
  }

  /// The first ones are short, since they may be all that a sample or a limit needs.
  std::optional<Document> endOf(const Document& begin) {
    constexpr std::int64_t kMostDocuments = 32'768;
    documents_ = std::min({4 * documents_, (kPieceBytes / documentBytes_) + 1, kMostDocuments});
    Document options = optionsFrom(begin);
    options.add("projection", Document{{"_id", 1}}).add("skip", documents_).add("limit", std::int64_t{1});
    std::vector<Document> found = server_->findAll(server_->address().collection, {}, options);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
  }

  std::string fetch(const Document& begin, const std::optional<Document>& end) {
    constexpr std::int32_t kAtOnce = 1 << 20;
    Document options = optionsFrom(begin).add("batchSize", kAtOnce);
    if (end) options.add("max", *end);
    if (!query_.projection.empty()) options.add("projection", query_.projection);
    std::string bytes;
    std::int64_t count = 0;
    auto cursor = server_->find(server_->address().collection, query_.filter, options);
    while (const bson_t* each = cursor.next()) {
      bytes += Document::bytesOf(*each);
      ++count;
    }
    if (count != 0) documentBytes_ = std::ssize(bytes) / count;
    return bytes;
  }

  std::shared_ptr<const Server> server_;
  Query query_;
  std::atomic<std::int64_t> documentBytes_;
  std::int64_t documents_ = 256;
  /// Empty at the start.
  std::optional<Document> next_{std::in_place};
};

ClaimPiece fromOneCursor(const Server& server, const Query& query, bool isView, bool isOrdered,
                         std::int64_t documentBytes) {
  Document options{{"allowDiskUse", true}, {"batchSize", (kPieceBytes / documentBytes) + 1}};
  if (!query.projection.empty()) options.add("projection", query.projection);
  // A view keeps its own order and collation, under which a filter could mean something else.
  if (!isView && isOrdered) options.add("sort", Document{{"_id", 1}});
  if (!isView) options.add("collation", Document{{"locale", "simple"}});
  auto cursor = std::make_shared<Server::Cursor>(
      server.find(server.address().collection, isView ? Document() : query.filter, options));
  return [cursor] mutable -> MakePiece {
    if (cursor == nullptr) return nullptr;
    std::string bytes;
    while (cursor != nullptr && std::ssize(bytes) < kPieceBytes) {
      const bson_t* each = cursor->next();
      each != nullptr ? static_cast<void>(bytes += Document::bytesOf(*each)) : cursor.reset();
    }
    return [bytes = std::move(bytes)] mutable { return std::move(bytes); };
  };
}

bool hasIndexFor(const Server& server, const Query& query) {
  return !query.filtered.empty() &&
         std::ranges::any_of(server.indexesOf(server.address().collection), [&](const Document& index) {
           return query.filtered.contains(index.part("key").names().front());
         });
}

}  // namespace

std::shared_ptr<Input> openCollection(const std::string& address, const Reading& reading) {
  constexpr std::int64_t kSampled = 32;
  constexpr int kMostConnections = 16;
  const auto server = std::make_shared<const Server>(Address(address), Server::Use::Reading);
  const std::string& collection = server->address().collection;
  const std::optional<Document> about = server->describe(collection);
  if (!about && !reading.options.missingOk) failTo("read", server->address().name, "there is no such collection");
  if (!about) return readAhead([] { return nullptr; }, 1);

  std::set<std::string> names;
  std::int64_t largest = 1;
  auto cursor = server->find(collection, {}, {{"limit", kSampled}});
  while (const bson_t* each = cursor.next()) {
    names.insert_range(Document(*each).names());
    largest = std::max<std::int64_t>(largest, each->len);
  }
  Query query(reading, names);
  const Document options = about->part("options");
  const bool isView = about->text("type") != "collection";
  // A scan in the server's own order costs it a third of one by the index, so it takes four threads to do better.
  const bool isScanFaster =
      reading.ignoresOrder && !reading.options.skipsBadRows && tbb::this_task_arena::max_concurrency() < 4;
  if (isScanFaster || isView || options.find("collation") || options.find("clusteredIndex") ||
      hasIndexFor(*server, query))
    return readAhead(fromOneCursor(*server, query, isView, !reading.ignoresOrder, largest), 1);
  const auto ranges = std::make_shared<Ranges>(server, std::move(query), largest);
  return readAhead([ranges] { return Ranges::claim(ranges); },
                   static_cast<std::size_t>(std::min(tbb::this_task_arena::max_concurrency(), kMostConnections)));
}

}  // namespace millrace::rt::mongo
