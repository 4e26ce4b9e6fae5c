#pragma once

#include <mongoc/mongoc.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/abi/error.h"
#include "runtime/plugins/mongodb/document.h"

namespace millrace::rt::mongo {

/// `mongodb://HOSTS/DATABASE.COLLECTION?OPTIONS`, in its parts.
struct Address {
  /// Throws JobError.
  explicit Address(const std::string& text);

  /// That of another collection in the database.
  [[nodiscard]] std::string with(const std::string& other) const;

  /// For messages.
  std::string name;
  /// Up to the database, and from the `?` on. They may hold passwords.
  std::string start;
  std::string options;
  std::string database;
  std::string collection;
};

struct ServerError : JobError {
  ServerError(const std::string& action, const bson_error_t& error);

  std::uint32_t code;
  /// The connection was lost, or the server is no longer the primary.
  bool mayPass;
};

/// What servers know this process by.
[[nodiscard]] const std::string& clientName();

/// A database, for any threads. Methods throw ServerError, and name collections without their database.
class Server {
 public:
  enum class Use : std::uint8_t { Reading, Writing };

  Server(Address address, Use use);

  [[nodiscard]] const Address& address() const { return address_; }

  /// It returns once a majority of the servers have its effect on disk, unless the address asks for something else.
  // NOLINTNEXTLINE(modernize-use-nodiscard): few commands have a reply that matters.
  Document change(const Document& command, bool isForAdmin = false) const;

  /// The results of a command such as `find`, which holds a connection until it goes.
  class Cursor {
   public:
    /// Null at the end, and good until the next call.
    const bson_t* next();

   private:
    friend Server;

    std::shared_ptr<mongoc_client_t> client_;
    std::unique_ptr<mongoc_cursor_t, decltype(&mongoc_cursor_destroy)> cursor_{nullptr, mongoc_cursor_destroy};
    std::string action_;
  };
  [[nodiscard]] Cursor find(const std::string& collection, const Document& filter, const Document& options = {}) const;
  [[nodiscard]] std::vector<Document> findAll(const std::string& collection, const Document& filter,
                                              const Document& options = {}) const;
  /// What `listCollections` says of it, or nothing if it does not exist.
  [[nodiscard]] std::optional<Document> describe(const std::string& collection) const;
  [[nodiscard]] std::vector<std::string> collectionsStartingWith(const std::string& prefix) const;
  [[nodiscard]] std::vector<Document> indexesOf(const std::string& collection) const;
  /// Whether anything is running, for this user, that such a client asked for.
  [[nodiscard]] bool isWorkingFor(const std::string& client) const;
  void drop(const std::string& collection) const;

  /// Runs the writes that `fill` adds, in order. The driver cuts them into messages of the sizes that the server takes.
  /// `fill` gives false on an error. Gives the server's counts.
  Document write(const std::string& collection, bool isDurable,
                 const std::function<bool(mongoc_bulk_operation_t*, bson_error_t*)>& fill) const;

 private:
  struct Pool;
  using Collection = std::unique_ptr<mongoc_collection_t, decltype(&mongoc_collection_destroy)>;

  [[nodiscard]] std::shared_ptr<mongoc_client_t> borrow() const;
  [[nodiscard]] Collection open(mongoc_client_t* client, const std::string& collection) const;
  [[nodiscard]] Cursor query(const std::function<mongoc_cursor_t*(mongoc_client_t*)>& start) const;
  [[nodiscard]] Cursor listCollections(const Document& options) const;

  Address address_;
  std::string action_;
  std::shared_ptr<Pool> pool_;
};

}  // namespace millrace::rt::mongo
