#include "runtime/plugins/mongodb/server.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <limits>
#include <mutex>
#include <random>

#include "runtime/storage/address.h"

namespace millrace::rt::mongo {
namespace {

constexpr std::uint32_t kNoSuchCollection = 26;
/// HostUnreachable, HostNotFound, CursorNotFound, NetworkTimeout, ShutdownInProgress, PrimarySteppedDown, and the like.
constexpr auto kPassingCodes =
    std::to_array<std::uint32_t>({6, 7, 43, 89, 91, 189, 9001, 10107, 11600, 11602, 13435, 13436});

[[noreturn]] void refuseAddress(const std::string& name, const std::string& fault) {
  throw JobError("cannot use the address " + printable(name) + ": " + fault +
                 "\nhelp: write it like `mongodb://user:password@host:27017/database.collection`, with any of `:/?@%` "
                 "in a password as `%3A` and so on");
}

std::string escaped(const std::string& name) {
  std::string text;
  for (const char byte : name)
    text += std::string_view("%/?@").contains(byte) ? std::format("%{:02X}", byte) : std::string(1, byte);
  return text;
}

std::shared_ptr<mongoc_uri_t> uriOf(const Address& address, Server::Use use) {
  static std::once_flag once;
  std::call_once(once, [] {
    // Its log would show addresses.
    mongoc_log_set_handler(nullptr, nullptr);
    mongoc_init();
  });
  bson_error_t error{};
  const std::string text = address.start + address.options;
  std::shared_ptr<mongoc_uri_t> uri(mongoc_uri_new_with_error(text.c_str(), &error), mongoc_uri_destroy);
  // The driver's words may quote a password.
  if (uri == nullptr)
    refuseAddress(address.name,
                  text.contains('@') || text.contains("assword") ? "it is malformed" : printable(error.message));
  // The driver waits 30 s for a server that is not there, and only 5 minutes for an index to be built.
  for (const auto& [option, value] :
       {std::pair(MONGOC_URI_SERVERSELECTIONTIMEOUTMS, 15'000), {MONGOC_URI_SOCKETTIMEOUTMS, 24 * 3'600'000}}) {
    if (!mongoc_uri_has_option(uri.get(), option)) mongoc_uri_set_option_as_int32(uri.get(), option, value);
  }
  if (const char* password = std::getenv("MILLRACE_MONGODB_PASSWORD"); password != nullptr &&
                                                                       mongoc_uri_get_username(uri.get()) != nullptr &&
                                                                       mongoc_uri_get_password(uri.get()) == nullptr)
    mongoc_uri_set_password(uri.get(), password);
  mongoc_uri_set_appname(uri.get(), clientName().c_str());
  if (use == Server::Use::Writing) {
    const mongoc_write_concern_t* asked = mongoc_uri_get_write_concern(uri.get());
    if (!mongoc_write_concern_is_acknowledged(asked) ||
        mongoc_read_prefs_get_mode(mongoc_uri_get_read_prefs_t(uri.get())) != MONGOC_READ_PRIMARY)
      throw JobError("cannot write " + printable(address.name) +
                     " with `w=0` or a `readPreference`, since a job must see what it wrote");
    if (mongoc_write_concern_is_default(asked)) {
      const std::unique_ptr<mongoc_write_concern_t, decltype(&mongoc_write_concern_destroy)> safe(
          mongoc_write_concern_new(), mongoc_write_concern_destroy);
      mongoc_write_concern_set_wmajority(safe.get(), 0);
      mongoc_write_concern_set_journal(safe.get(), true);
      mongoc_uri_set_write_concern(uri.get(), safe.get());
    }
  }
  // Otherwise it would not wait for an election.
  mongoc_uri_set_option_as_bool(uri.get(), MONGOC_URI_SERVERSELECTIONTRYONCE, false);
  return uri;
}

std::vector<Document> allOf(Server::Cursor cursor) {
  std::vector<Document> all;
  while (const bson_t* each = cursor.next()) all.emplace_back(*each);
  return all;
}

}  // namespace

Address::Address(const std::string& text) : name(addressName(text)) {
  const std::size_t slash = text.find('/', text.find("//") + 2);
  const std::size_t end = std::min(text.find('?', slash), text.size());
  const std::size_t dot = text.find('.', slash);
  if (dot >= end - 1 || dot == slash + 1 || text.contains('\0') || text.substr(slash, end - slash).contains('@'))
    refuseAddress(name, "it must end in a database and a collection");
  start = text.substr(0, dot);
  options = text.substr(end);
  const auto unescape = [&](std::size_t from, std::size_t to) {
    const std::unique_ptr<char, decltype(&bson_free)> plain(mongoc_uri_unescape(text.substr(from, to - from).c_str()),
                                                            bson_free);
    if (plain == nullptr) refuseAddress(name, "a `%` in it is not followed by two hexadecimal digits");
    return std::string(plain.get());
  };
  database = unescape(slash + 1, dot);
  collection = unescape(dot + 1, end);
}

std::string Address::with(const std::string& other) const { return start + "." + escaped(other) + options; }

ServerError::ServerError(const std::string& action, const bson_error_t& error)
    : JobError("cannot " + action + ": " + printable(error.message)),
      code(error.domain == MONGOC_ERROR_SERVER ? error.code : 0),
      mayPass(error.domain == MONGOC_ERROR_STREAM || std::ranges::contains(kPassingCodes, code)) {}

const std::string& clientName() {
  static const std::string kName = [] {
    std::random_device random;
    return std::format("millrace-{:016x}", std::uniform_int_distribution<std::uint64_t>()(random));
  }();
  return kName;
}

/// The driver's own pool has threads that take half a second to stop.
struct Server::Pool {
  using Client = std::unique_ptr<mongoc_client_t, decltype(&mongoc_client_destroy)>;

  std::shared_ptr<mongoc_uri_t> uri;
  std::mutex mutex;
  std::vector<Client> idle;
};

Server::Server(Address address, Use use)
    : address_(std::move(address)),
      action_((use == Use::Reading ? "read " : "write ") + printable(address_.name)),
      pool_(std::make_shared<Pool>(uriOf(address_, use))) {}

std::shared_ptr<mongoc_client_t> Server::borrow() const {
  const auto giveBack = [pool = pool_](mongoc_client_t* client) {
    const std::scoped_lock lock(pool->mutex);
    pool->idle.emplace_back(client, mongoc_client_destroy);
  };
  if (const std::scoped_lock lock(pool_->mutex); !pool_->idle.empty()) {
    mongoc_client_t* client = pool_->idle.back().release();
    pool_->idle.pop_back();
    return {client, giveBack};
  }
  mongoc_client_t* client = mongoc_client_new_from_uri(pool_->uri.get());
  if (client == nullptr) refuseAddress(address_.name, "the driver cannot connect with it");
  mongoc_client_set_error_api(client, MONGOC_ERROR_API_VERSION_2);
  return {client, giveBack};
}

Server::Collection Server::open(mongoc_client_t* client, const std::string& collection) const {
  return {mongoc_client_get_collection(client, address_.database.c_str(), collection.c_str()),
          mongoc_collection_destroy};
}

Document Server::change(const Document& command, bool isForAdmin) const {
  bson_error_t error{};
  bson_t reply;
  const bool isDone = mongoc_client_write_command_with_opts(
      borrow().get(), isForAdmin ? "admin" : address_.database.c_str(), command.get(), nullptr, &reply, &error);
  Document kept(reply);
  bson_destroy(&reply);
  if (!isDone) throw ServerError(action_, error);
  return kept;
}

const bson_t* Server::Cursor::next() {
  const bson_t* document = nullptr;
  if (mongoc_cursor_next(cursor_.get(), &document)) return document;
  if (bson_error_t error{}; mongoc_cursor_error(cursor_.get(), &error)) throw ServerError(action_, error);
  return nullptr;
}

Server::Cursor Server::query(const std::function<mongoc_cursor_t*(mongoc_client_t*)>& start) const {
  Cursor cursor;
  cursor.client_ = borrow();
  cursor.cursor_.reset(start(cursor.client_.get()));
  cursor.action_ = action_;
  return cursor;
}

Server::Cursor Server::find(const std::string& collection, const Document& filter, const Document& options) const {
  return query([&](mongoc_client_t* client) {
    return mongoc_collection_find_with_opts(open(client, collection).get(), filter.get(), options.get(), nullptr);
  });
}

std::vector<Document> Server::findAll(const std::string& collection, const Document& filter,
                                      const Document& options) const {
  return allOf(find(collection, filter, options));
}

Server::Cursor Server::listCollections(const Document& options) const {
  return query([&](mongoc_client_t* client) {
    const std::unique_ptr<mongoc_database_t, decltype(&mongoc_database_destroy)> database(
        mongoc_client_get_database(client, address_.database.c_str()), mongoc_database_destroy);
    return mongoc_database_find_collections_with_opts(database.get(), options.get());
  });
}

std::optional<Document> Server::describe(const std::string& collection) const {
  std::vector<Document> found = allOf(listCollections({{"filter", Document{{"name", collection}}}}));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<std::string> Server::collectionsStartingWith(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const Document& each : allOf(listCollections({{"nameOnly", true}}))) {
    if (each.text("name").starts_with(prefix)) names.push_back(each.text("name"));
  }
  return names;
}

std::vector<Document> Server::indexesOf(const std::string& collection) const {
  return allOf(query([&](mongoc_client_t* client) {
    return mongoc_collection_find_indexes_with_opts(open(client, collection).get(), nullptr);
  }));
}

bool Server::isWorkingFor(const std::string& client) const {
  // A driver's request for news of the server waits there until there is some.
  const Document absent{{"$exists", false}};
  const Document ofClient{{"appName", client}, {"command.hello", absent}, {"command.isMaster", absent}};
  const Document pipeline{
      {"pipeline", std::vector{Document{{"$currentOp", Document()}}, Document{{"$match", ofClient}}}}};
  return query([&](mongoc_client_t* own) {
           const std::unique_ptr<mongoc_database_t, decltype(&mongoc_database_destroy)> admin(
               mongoc_client_get_database(own, "admin"), mongoc_database_destroy);
           return mongoc_database_aggregate(admin.get(), pipeline.get(), nullptr, nullptr);
         }).next() != nullptr;
}

void Server::drop(const std::string& collection) const {
  try {
    change({{"drop", collection}});
  } catch (const ServerError& error) {
    if (error.code != kNoSuchCollection) throw;
  }
}

Document Server::write(const std::string& collection, bool isDurable,
                       const std::function<bool(mongoc_bulk_operation_t*, bson_error_t*)>& fill) const {
  const std::shared_ptr<mongoc_client_t> client = borrow();
  const Document options = isDurable ? Document() : Document{{"writeConcern", Document{{"w", 1}}}};
  const std::unique_ptr<mongoc_bulk_operation_t, decltype(&mongoc_bulk_operation_destroy)> bulk(
      mongoc_collection_create_bulk_operation_with_opts(open(client.get(), collection).get(), options.get()),
      mongoc_bulk_operation_destroy);
  bson_error_t error{};
  if (!fill(bulk.get(), &error)) throw ServerError(action_, error);
  bson_t reply;
  const bool isDone = mongoc_bulk_operation_execute(bulk.get(), &reply, &error) != 0;
  Document counts(reply);
  bson_destroy(&reply);
  if (!isDone) throw ServerError(action_, error);
  return counts;
}

}  // namespace millrace::rt::mongo
