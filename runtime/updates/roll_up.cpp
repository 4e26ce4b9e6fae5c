#include "runtime/updates/roll_up.h"

#include <algorithm>
#include <format>
#include <random>
#include <ranges>

#include "runtime/abi/error.h"
#include "runtime/updates/difference.h"

namespace millrace::rt {
namespace {

/// Ends the name of a manifest whose totals may never have been committed.
constexpr std::string_view kPending = "-pending";

std::string pendingName(const std::string& identity) { return identity + std::string(kPending); }

std::string newTableName() {
  std::random_device random;
  return std::format("{:016x}", std::uniform_int_distribution<std::uint64_t>()(random));
}

}  // namespace

RollUp::RollUp(std::unique_ptr<RollUpStore> store, std::string name)
    : store_(std::move(store)), name_(std::move(name)), identity_(store_->identity()) {
  const std::map<std::string, std::string> manifests = store_->manifests();
  // Where a batch left the totals as they were, both are there, and the pending one is the later.
  auto own = identity_ ? manifests.find(pendingName(*identity_)) : manifests.end();
  if (identity_ && own == manifests.end()) own = manifests.find(*identity_);
  if (own != manifests.end()) {
    manifest_ = Manifest::parse(own->second, store_->describe());
    own->first == *identity_ ? collectGarbage(*identity_) : confirm();
    return;
  }
  if (!std::ranges::all_of(std::views::keys(manifests),
                           [](const std::string& each) { return each.ends_with(kPending); })) {
    throw JobError(printable(name_) +
                   (identity_ ? " is not what its batches add up to, so something else has written it"
                              : " is gone, but the shares of its batches are not") +
                   "\nhelp: put it back, or to start afresh" + (identity_ ? " from its rows" : "") + ", remove " +
                   store_->describe());
  }
  collectGarbage("");
}

void RollUp::requireSameLayout(const Manifest& layout) const {
  if (!manifest_) return;
  const auto require = [&](const std::string& what, const std::string& difference) {
    if (!difference.empty()) refuseChange(name_, what, difference);
  };
  require("columns", differenceOf(manifest_->columns, layout.columns));
  require("key", differenceOf(manifest_->key, layout.key));
  require("type of batch", differenceOf({manifest_->batchType}, {layout.batchType}));
}

RollUp::Work RollUp::begin(const Request& request) {
  requireSameLayout(request.layout);
  if (hasOnlyRows()) {
    manifest_ = request.layout;
    store_->copyTotalsTo(manifest_->base = newTableName());
  }
  Manifest& manifest = manifest_ ? *manifest_ : manifest_.emplace(request.layout);
  const bool isLatest = !manifest.shares.empty() && manifest.shares.rbegin()->first < request.batch;
  Work work{.share = store_->addressOf(manifest.shares[request.batch] = newTableName()),
            .readsTotals = isLatest && request.isIncremental && request.hasRests != manifest.rests.empty()};
  if (work.readsTotals) {
    work.shares = {work.share};
    if (request.hasRests) work.oldRests = {store_->addressOf(manifest.rests)};
  } else {
    if (!manifest.base.empty()) work.shares = {store_->addressOf(manifest.base)};
    for (const std::string& table : std::views::values(manifest.shares))
      work.shares.push_back(store_->addressOf(table));
  }
  manifest.rests = request.hasRests ? newTableName() : "";
  if (request.hasRests) work.rests = store_->addressOf(manifest.rests);
  return work;
}

void RollUp::prepare() { store_->putManifest(pendingName(identity_.value()), manifest_.value().spell()); }

void RollUp::confirm() {
  store_->putManifest(identity_.value(), manifest_.value().spell());
  collectGarbage(identity_.value());
}

void RollUp::collectGarbage(const std::string& keptManifest) {
  const std::map<std::string, std::string> manifests = store_->manifests();
  for (const std::string& name : std::views::keys(manifests)) {
    if (name != keptManifest) store_->removeManifest(name);
  }
  const std::vector<std::string> kept = manifest_ ? manifest_->tables() : std::vector<std::string>();
  for (const std::string& table : store_->tables()) {
    if (isTableName(table) && !std::ranges::contains(kept, table)) store_->removeTable(table);
  }
}

}  // namespace millrace::rt
