#include "compiler/codegen/row.h"

namespace millrace::codegen {

llvm::Value* Row::addressOf(std::size_t column) const {
  return b_.ir.CreateStructGEP(b_.module.typeOf(type_), address_, static_cast<unsigned>(column));
}

void Row::forColumn(std::size_t column, const std::string& name, Values arguments,
                    llvm::function_ref<void(Builder&, const Values&)> body) const {
  arguments.insert(arguments.begin(), addressOf(column));
  if (!isWide(type_)) {
    body(b_, arguments);
    return;
  }
  std::vector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::Function* shared =
      b_.module.defineOnce(name, type_->parts[column], nullptr, parameters, [&](Builder& inner, const Values& given) {
        body(inner, given);
        return nullptr;
      });
  shared->addFnAttr(llvm::Attribute::NoInline);
  b_.call(shared, std::move(arguments));
}

}  // namespace millrace::codegen
