#include "runtime/plugins/mongodb/document.h"

namespace millrace::rt::mongo {
namespace {

struct Appender {
  bson_t* to;
  const char* name;
  int size;

  void operator()(bool value) const { bson_append_bool(to, name, size, value); }
  void operator()(std::int32_t value) const { bson_append_int32(to, name, size, value); }
  void operator()(std::int64_t value) const { bson_append_int64(to, name, size, value); }
  void operator()(double value) const { bson_append_double(to, name, size, value); }
  void operator()(std::string_view value) const {
    bson_append_utf8(to, name, size, value.empty() ? "" : value.begin(), static_cast<int>(value.size()));
  }
  void operator()(Milliseconds value) const { bson_append_date_time(to, name, size, value.count); }
  void operator()(const bson_oid_t& value) const { bson_append_oid(to, name, size, &value); }
  void operator()(const bson_value_t& value) const { bson_append_value(to, name, size, &value); }
  void operator()(const Document& value) const { bson_append_document(to, name, size, value.get()); }
  template <typename Item>
  void operator()(const std::vector<Item>& items) const {
    Document array;
    for (std::size_t i = 0; i < items.size(); ++i) array.add(std::to_string(i), items[i]);
    bson_append_array(to, name, size, array.get());
  }
};

}  // namespace

Document::Document(std::initializer_list<std::pair<std::string_view, Value>> members) {
  for (const auto& [name, value] : members) add(name, value);
}

Document& Document::add(std::string_view name, const Value& value) {
  std::visit(Appender{.to = get(), .name = name.begin(), .size = static_cast<int>(name.size())}, value);
  return *this;
}

std::optional<bson_value_t> Document::find(std::string_view name) const {
  bson_iter_t member;
  if (!bson_iter_init_find_w_len(&member, get(), name.begin(), static_cast<int>(name.size()))) return std::nullopt;
  return *bson_iter_value(&member);
}

std::string Document::text(std::string_view name) const {
  const std::optional<bson_value_t> found = find(name);
  return found && found->value_type == BSON_TYPE_UTF8 ? std::string(found->value.v_utf8.str, found->value.v_utf8.len)
                                                      : "";
}

std::int64_t Document::number(std::string_view name) const {
  bson_iter_t member;
  return bson_iter_init_find_w_len(&member, get(), name.begin(), static_cast<int>(name.size()))
             ? bson_iter_as_int64(&member)
             : 0;
}

Document Document::part(std::string_view name) const {
  const std::optional<bson_value_t> found = find(name);
  bson_t inner;
  if (!found || found->value_type != BSON_TYPE_DOCUMENT ||
      !bson_init_static(&inner, found->value.v_doc.data, found->value.v_doc.data_len))
    return {};
  return Document(inner);
}

std::vector<std::string> Document::names() const {
  std::vector<std::string> all;
  bson_iter_t member;
  for (bson_iter_init(&member, get()); bson_iter_next(&member);) all.emplace_back(bson_iter_key(&member));
  return all;
}

}  // namespace millrace::rt::mongo
