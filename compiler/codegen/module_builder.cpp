#include "compiler/codegen/module_builder.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/codegen/builder.h"
#include "compiler/codegen/line_table.h"
#include "runtime/memory/block.h"

namespace millrace::codegen {

ModuleBuilder::ModuleBuilder(std::string_view name, Style style)
    : style_(std::move(style)),
      context_(std::make_unique<llvm::LLVMContext>()),
      helpers_(std::make_unique<RuntimeHelpers>(*context_)),
      module_(helpers_->newModule(name)),
      lines_(style_.hasLines ? std::make_unique<LineTable>(*module_) : nullptr) {
  context_->setDiscardValueNames(style_.isQuick);
}

ModuleBuilder::~ModuleBuilder() = default;

Unit ModuleBuilder::finish() && {
  if (lines_) std::exchange(lines_, nullptr)->finish();
  if (!style_.isQuick) helpers_->linkInto(*module_);
  helpers_.reset();
  Unit unit(std::move(context_), std::move(module_));
  unit.isQuick = style_.isQuick;
  return unit;
}

llvm::DebugLoc ModuleBuilder::locate(llvm::Function& function, Span span) {
  return lines_ && span.file != nullptr ? lines_->locate(function, span) : llvm::DebugLoc();
}

llvm::Function* ModuleBuilder::helper(std::string_view name) {
  llvm::Function* function = helpers_->declare(*module_, name);
  if (function == nullptr) throw std::logic_error("the runtime has no function " + std::string(name));
  return function;
}

llvm::Type* ModuleBuilder::typeOf(Type type) {
  if (const auto known = types_.find(type); known != types_.end()) return known->second;
  std::vector<llvm::Type*> fields;
  switch (type->kind) {
    case Kind::Bool: return llvm::Type::getInt1Ty(context());
    case Kind::Int:
    case Kind::Date:
    case Kind::Timestamp: return word();
    case Kind::Float: return llvm::Type::getDoubleTy(context());
    case Kind::List:
    case Kind::Set:
    case Kind::Dict: return pointer();
    case Kind::Decimal: fields = {word(), word()}; break;
    case Kind::String: fields = {pointer(), word()}; break;
    case Kind::Optional: fields = {typeOf(types::boolean()), typeOf(type->item())}; break;
    case Kind::Record:
      for (const Type part : type->parts) fields.push_back(typeOf(part));
      break;
    case Kind::Never:
    case Kind::Unit:
    case Kind::Rows:
    case Kind::Table: break;
    case Kind::Error:
    case Kind::Parameter:
    case Kind::Each: throw std::logic_error("an unresolved type reached code generation");
  }
  return types_[type] = llvm::StructType::get(context(), fields);
}

llvm::Constant* ModuleBuilder::characters(std::string_view text) {
  return once("text " + std::string(text), nullptr, [&] {
    return constant(llvm::ConstantDataArray::getString(context(), std::string(text) + std::string(rt::kPadding, '\0')));
  });
}

llvm::Constant* ModuleBuilder::string(std::string_view text) {
  return llvm::ConstantStruct::getAnon({characters(text), integer(std::ssize(text))});
}

llvm::Constant* ModuleBuilder::zero(Type type) {
  if (type->is(Kind::String)) return string("");
  if (type->isContainer()) {
    return module_->getOrInsertGlobal(type->is(Kind::List) ? "rt_empty_list" : "rt_empty_dict", word());
  }
  if (!type->is(Kind::Record)) return llvm::Constant::getNullValue(typeOf(type));
  std::vector<llvm::Constant*> fields;
  fields.reserve(type->parts.size());
  for (const Type part : type->parts) fields.push_back(zero(part));
  return llvm::ConstantStruct::getAnon(context(), fields);
}

llvm::GlobalVariable* ModuleBuilder::constant(llvm::Constant* value) {
  auto* variable = new llvm::GlobalVariable(*module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
  variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return variable;
}

llvm::Constant* ModuleBuilder::structure(std::size_t size, const std::vector<Member>& members) {
  std::vector<llvm::Constant*> words(size / sizeof(std::int64_t), integer(0));
  for (const auto& [offset, value] : members) {
    if (value != nullptr) words[offset / sizeof(std::int64_t)] = value;
  }
  return llvm::ConstantStruct::getAnon(context(), words);
}

llvm::Constant* ModuleBuilder::array(const std::vector<llvm::Constant*>& items) {
  return constant(llvm::ConstantStruct::getAnon(context(), items));
}

llvm::Constant* ModuleBuilder::global(const tree::Variable& variable) {
  return once("global", &variable, [&] {
    return new llvm::GlobalVariable(*module_, typeOf(variable.type), false, llvm::GlobalValue::InternalLinkage,
                                    zero(variable.type), "global." + variable.name);
  });
}

llvm::Function* ModuleBuilder::declare(const std::string& name, llvm::Type* result,
                                       std::vector<llvm::Type*> parameters) {
  parameters.insert(parameters.begin(), pointer());
  auto* type =
      llvm::FunctionType::get(result != nullptr ? result : llvm::Type::getVoidTy(context()), parameters, false);
  // The prefix keeps a script's names apart from the C library's and the runtime's.
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "mr." + name, *module_);
  function->setUWTableKind(llvm::UWTableKind::Sync);
  if (result != nullptr && result->isIntegerTy(1)) function->addRetAttr(llvm::Attribute::ZExt);
  return function;
}

llvm::Function* ModuleBuilder::define(llvm::Function* function, const Body& body) {
  Builder builder(*this, function);
  Values arguments;
  for (llvm::Argument& argument : llvm::drop_begin(function->args())) arguments.push_back(&argument);
  llvm::Value* result = body(builder, arguments);
  if (function->getReturnType()->isVoidTy()) {
    builder.ir.CreateRetVoid();
  } else {
    builder.ir.CreateRet(result);
  }
  return function;
}

llvm::Function* ModuleBuilder::define(const std::string& name, llvm::Type* result, std::vector<llvm::Type*> parameters,
                                      const Body& body) {
  return define(declare(name, result, std::move(parameters)), body);
}

llvm::Function* ModuleBuilder::defineOnce(const std::string& name, const void* subject, llvm::Type* result,
                                          std::vector<llvm::Type*> parameters, const Body& body) {
  llvm::Constant*& known = made_[{"function " + name, subject}];
  if (known != nullptr) return llvm::cast<llvm::Function>(known);
  llvm::Function* function = declare(name, result, std::move(parameters));
  known = function;
  return define(function, body);
}

llvm::Constant* ModuleBuilder::once(const std::string& name, const void* subject,
                                    const std::function<llvm::Constant*()>& make) {
  llvm::Constant*& known = made_[{name, subject}];
  if (known == nullptr) known = make();
  return known;
}

void markRarelyRun(llvm::Function* function) {
  function->addFnAttr(llvm::Attribute::Cold);
  function->addFnAttr(llvm::Attribute::OptimizeForSize);
  keepCallsIfLong(function);
}

void keepCallsIfLong(llvm::Function* function) {
  constexpr unsigned kLong = 1000;
  if (function->getInstructionCount() < kLong) return;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) call->setIsNoInline();
  }
}

}  // namespace millrace::codegen
