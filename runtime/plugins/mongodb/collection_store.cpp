#include "runtime/plugins/mongodb/collection_store.h"

#include <format>
#include <span>

namespace millrace::rt::mongo {
namespace {

class CollectionStore final : public RollUpStore {
 public:
  explicit CollectionStore(Target& totals)
      : totals_(totals),
        server_(totals.server()),
        tablePrefix_(server_.address().collection + ".share."),
        manifests_(server_.address().collection + ".shares") {}

  [[nodiscard]] std::string describe() const override {
    return "the collection " + printable(server_.address().database + "." + manifests_);
  }

  /// A collection keeps its UUID when it is renamed.
  std::optional<std::string> identity() override {
    const std::optional<Document> about = server_.describe(totals_.current());
    if (!about) return std::nullopt;
    const Document info = about->part("info");
    const std::optional<bson_value_t> uuid = info.find("uuid");
    if (!uuid) failTo("write", server_.address().name, "it is a " + about->text("type"));
    std::string digits;
    for (const std::uint8_t byte : std::span(uuid->value.v_binary.data, uuid->value.v_binary.data_len))
      digits += std::format("{:02x}", byte);
    return digits;
  }

  std::string addressOf(const std::string& table) override { return server_.address().with(tablePrefix_ + table); }

  void copyTotalsTo(const std::string& table) override {
    server_.change({{"aggregate", totals_.current()},
                    {"pipeline", std::vector{Document{{"$out", tablePrefix_ + table}}}},
                    {"cursor", Document()}});
  }

  std::vector<std::string> tables() override {
    std::vector<std::string> names;
    for (const std::string& name : server_.collectionsStartingWith(tablePrefix_))
      names.push_back(name.substr(tablePrefix_.size()));
    return names;
  }
  void removeTable(const std::string& table) override { server_.drop(tablePrefix_ + table); }

  std::map<std::string, std::string> manifests() override {
    std::map<std::string, std::string> texts;
    for (const Document& each : server_.findAll(manifests_, {})) texts[each.text("_id")] = each.text("manifest");
    return texts;
  }

  void putManifest(const std::string& name, const std::string& text) override {
    server_.write(manifests_, true, [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
      return mongoc_bulk_operation_replace_one_with_opts(bulk, Document{{"_id", name}}.get(),
                                                         Document{{"manifest", text}}.get(),
                                                         Document{{"upsert", true}}.get(), error);
    });
  }

  void removeManifest(const std::string& name) override {
    server_.write(manifests_, true, [&](mongoc_bulk_operation_t* bulk, bson_error_t* error) {
      return mongoc_bulk_operation_remove_one_with_opts(bulk, Document{{"_id", name}}.get(), nullptr, error);
    });
  }

 private:
  Target& totals_;
  const Server& server_;
  std::string tablePrefix_;
  std::string manifests_;
};

}  // namespace

std::unique_ptr<RollUpStore> openCollectionStore(Target& totals) { return std::make_unique<CollectionStore>(totals); }

}  // namespace millrace::rt::mongo
