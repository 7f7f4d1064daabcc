#include "driver/command/option_values.h"

#include "ast/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace kc::driver {

void chooseAction(Invocation &invocation, Action action) {
  std::optional<Action> &chosen = invocation.action;
  if (chosen && isQuery(*chosen))
    return;
  if (chosen && *chosen != action && !isQuery(action))
    invocation.errors.emplace_back("an earlier option has already said what to do; of these, only "
                                   "--verify goes with another");
  chosen = action;
}

unsigned readChoice(Invocation &invocation, llvm::StringRef value,
                    llvm::ArrayRef<llvm::StringRef> choices) {
  const auto *found = llvm::find(choices, value);
  if (found != choices.end())
    return static_cast<unsigned>(found - choices.begin());
  invocation.errors.push_back(
      fmt::format("`{}` is not one of {}", value.str(), llvm::join(choices, ", ")));
  return 0;
}

unsigned readNumber(Invocation &invocation, llvm::StringRef value, unsigned least, unsigned most) {
  unsigned number = least;
  if (value.getAsInteger(10, number) || number < least || number > most)
    invocation.errors.push_back(
        fmt::format("`{}` is not a number from {} to {}", value.str(), least, most));
  return number;
}

std::string readNamedFile(Invocation &invocation, llvm::StringRef path) {
  const auto contents = llvm::MemoryBuffer::getFile(path);
  if (!contents) {
    invocation.errors.push_back(
        fmt::format("cannot read {}: {}", path.str(), contents.getError().message()));
    return "";
  }
  invocation.otherInputs.push_back(path.str());
  llvm::StringRef text = (*contents)->getBuffer();
  text.consume_front(byteOrderMark);
  return text.str();
}

void addInclude(Invocation &invocation, llvm::StringRef value, codegen::ExtraInclude::Time time) {
  using Place = codegen::ExtraInclude::Place;
  codegen::ExtraInclude include{.time = time};
  llvm::StringRef header = value;
  // A colon inside the quotes belongs to the header's path.
  if (const size_t colon = value.find(':'); colon < value.find_first_of("\"<")) {
    llvm::StringRef file = value.take_front(colon);
    include.place = file.consume_back(".c")   ? Place::Source
                    : file.consume_back(".h") ? Place::InternalHeader
                                              : Place::PublicHeader;
    include.file = file.str();
    header = value.drop_front(colon + 1);
  }
  header = header.trim(' ');
  const bool delimited = header.size() > 2 && ((header.front() == '"' && header.back() == '"') ||
                                               (header.front() == '<' && header.back() == '>'));
  const bool isMacro =
      !header.empty() && llvm::all_of(header, [](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (!(delimited || isMacro) || header.find_first_of("\r\n") != llvm::StringRef::npos)
    invocation.errors.push_back(
        fmt::format("`{}` is not a header; write '\"name.h\"' or '<name.h>', with the outer "
                    "quotes for the shell",
                    header.str()));
  include.header = header.str();
  invocation.compile.codegen.includes.push_back(std::move(include));
}

void addCommaSeparated(std::vector<std::string> &list, llvm::StringRef values) {
  for (const llvm::StringRef value : llvm::split(values, ','))
    if (!value.empty())
      list.push_back(value.str());
}

void addDebugTopics(Invocation &invocation, llvm::StringRef topics) {
  for (const llvm::StringRef topic : llvm::split(topics, ',')) {
    if (topic == "force-c")
      invocation.forceC = true;
    else if (topic == "c-calls")
      invocation.compile.traceCalls = true;
    else
      invocation.errors.push_back(
          fmt::format("`{}` is KaRaMeL's own debugging output; see --emit-ir, --explain and "
                      "--time-trace instead",
                      topic.str()));
  }
}

void useC89(codegen::Options &options) {
  options.c89 = true;
  options.anonymousUnions = false;
  options.compoundLiterals = false;
  options.hoistLocals = true;
  options.castAllocations = true;
}

} // namespace kc::driver
