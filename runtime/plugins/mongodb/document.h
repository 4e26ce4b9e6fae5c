#pragma once

#include <bson/bson.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace millrace::rt::mongo {

class Document;

struct Milliseconds {
  std::int64_t count;
};

/// A string is always written as a string, so no value can become an operator.
using Value = std::variant<bool, std::int32_t, std::int64_t, double, std::string_view, Milliseconds, bson_oid_t,
                           bson_value_t, Document, std::vector<Document>, std::vector<std::int32_t>>;

/// A BSON document that owns its bytes.
class Document {
 public:
  Document() = default;
  explicit Document(const bson_t& other) : bson_(bson_copy(&other)) {}
  Document(std::initializer_list<std::pair<std::string_view, Value>> members);
  Document(const Document& other) : Document(*other.get()) {}
  Document(Document&&) noexcept = default;
  Document& operator=(Document other) noexcept {
    bson_ = std::move(other.bson_);
    return *this;
  }
  ~Document() = default;

  Document& add(std::string_view name, const Value& value);
  [[nodiscard]] bson_t* get() const { return bson_.get(); }
  [[nodiscard]] std::string_view bytes() const { return bytesOf(*bson_); }
  [[nodiscard]] bool empty() const { return bson_empty(bson_.get()); }

  /// `name` is one name, dots and all. The value is good while this is unchanged.
  [[nodiscard]] std::optional<bson_value_t> find(std::string_view name) const;
  /// These are empty or 0 if there is no such member of that type.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name) const;
  [[nodiscard]] Document part(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;

  [[nodiscard]] static std::string_view bytesOf(const bson_t& bson) {
    return {reinterpret_cast<const char*>(bson_get_data(&bson)), bson.len};
  }

 private:
  struct Destroy {
    void operator()(bson_t* bson) const { bson_destroy(bson); }
  };

  std::unique_ptr<bson_t, Destroy> bson_{bson_new()};
};

}  // namespace millrace::rt::mongo
