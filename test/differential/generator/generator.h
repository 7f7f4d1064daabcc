// The generator's state. Its parts are in the files that are named below.
#pragma once

#include "test/differential/generator/model.h"

#include <optional>
#include <span>
#include <utility>

namespace kc::differential {

class Generator {
public:
  explicit Generator(uint64_t seed) : random_(seed), seed_(seed) {}

  Text program();

private:
  /// Restores the scope when a block ends.
  class Nested {
  public:
    explicit Nested(Generator &generator) : scope_(generator.scope_), saved_(scope_) {}
    ~Nested() { scope_ = std::move(saved_); }

  private:
    Scope &scope_;
    Scope saved_;
  };

  /// Of a Count, or of a span's length.
  unsigned largestCount() const { return hasLongLoops_ ? 300 : 70; }

  // names.cpp
  Text freshName(const char *stem) { return form("$$", {stem, ++names_}); }
  Text localName(const char *stem);
  Text shadowingName();

  // fixtures.cpp
  std::vector<Text> fixturesFor(Text program);

  // modules.cpp
  Text modules(const std::vector<Text> &declarations);
  void share(Text &body, const Text &module, std::span<Text> users);

  // globals.cpp
  Text global();
  Text initialiser(const Text &type);
  Text globalValue(const Text &name, const Text &visibility);
  Text globalBuffer(const Text &name, const Text &visibility);

  // data.cpp
  Text dataType();
  Field dataField(const DataType &data, unsigned position);
  Text genericInstance();
  Text addDataType(const DataType &data);
  const DataType *findData(const Text &type) const;
  Text digest(const Text &value, const Text &type) const;
  void addPlace(const Place &place);
  Place somePart(const Place &place);
  Text construct(const Text &type, unsigned size);
  Text fieldValue(const Field &field, unsigned size);
  Text pattern(const Text &type, bool mayFail);
  Text fieldPattern(const Field &field, bool mayFail);
  Text match(const Text &type, unsigned size);

  // contracts.cpp
  Text contract(Function &function);
  Text apartness(Function &function, bool hasModifies);
  Text weakApartness(Parameter &a, unsigned indexOfA, Parameter &b);
  Text location(const Parameter &parameter);

  // kernels.cpp
  Text kernel();
  Text recursiveKernel(const Function &function);
  Length kernelBound();
  Text kernelLoop(Kernel &kernel, const Text &limit);
  Text turn(Kernel &kernel, std::vector<Lane> targets);
  std::vector<Lane> lanes(Kernel &kernel, bool writable);
  std::vector<Lane> stream(Kernel &kernel, bool writable);
  Text position(Kernel &kernel, int stride, unsigned slack);
  Text cursor(Kernel &kernel, unsigned step, unsigned first);
  std::vector<Lane> cell(Kernel &kernel, bool writable);
  std::vector<Lane> guardedLane(Kernel &kernel, bool writable);
  Lane elementLane(const View &view, const Text &index, bool writable);
  Text tally(const Lane &total, const Lane &source);
  Text update(const Lane &target, const std::vector<Lane> &sources, bool isMap);

  // declarations.cpp
  Text function();
  Text kernelFunction();
  Text entryBuffer(const Text &element, unsigned length);
  Text callbackFunction();
  Text entryFunction();
  Parameter parameter(bool hasCount);
  Text attributes(const Function &function);
  Text header(const Function &function, bool isPrivate);
  void enter(const Function &function);
  void bind(const Parameter &parameter, const Whereabouts &where);
  Text body(const Function &function, unsigned size);
  Text result();

  // expressions.cpp
  Text integerType();
  Text elementType();
  Text valueType();
  Text literal(const Text &type);
  Text value(const Text &type, unsigned size);
  Text leaf(const Text &type);
  Text integer(const Text &type, unsigned size);
  Text exactArithmetic(const Text &type, unsigned size);
  Text condition(unsigned size);
  Text real(const Text &type, unsigned size);
  Text roundabout(const Text &type, unsigned size);
  Text withEffects(const Text &type, unsigned size);

  // pointers.cpp
  Whereabouts newRegion();
  Text indexInto(const View &view, unsigned size);
  std::optional<Place> element(bool writable, unsigned size, const Text &type = "");
  std::optional<View> findView(const Text &element, const Length &length, bool writable);
  View shifted(View view, const Length &needed);
  View reinterpreted(const View &view);
  View detoured(View view);
  View newBuffer(const Text &element, const Length &length);
  View anyView(const Text &element, const Length &length, bool writable);
  std::optional<View> storable(unsigned depth);
  void addCell(const Text &text, unsigned depth);
  void addState(const Text &prefix, const Whereabouts &where);

  // calls.cpp
  struct Call {
    Text text;
    /// Of a pointer that it may return.
    Whereabouts where;
  };
  struct Arguments;
  const Function *findCallee(bool returnsPointer);
  Call call(const Function &callee, const std::optional<Text> &count = std::nullopt);
  Text argument(const Function &callee, const Parameter &parameter, Arguments &arguments);
  View pointerArgument(const Function &callee, const Parameter &parameter, Arguments &arguments);
  Text stateArgument(const Function &callee, const Parameter &parameter, Arguments &arguments);
  bool keepsContract(const Function &callee, const Parameter &parameter, const View &view,
                     const Arguments &arguments) const;
  Text slotArgument();
  Text selfCall();
  Text callback();
  std::optional<Text> indirectCall();

  // traversals.cpp
  Text scopeOn(const View &view, unsigned size);
  Text checkedIndex(unsigned size);
  std::vector<Text> singleWords() const;
  Text storedLength();
  Text movingPointer();
  Text newList();
  Text walkList(const Text &list);
  Text setVector(const Text &name, bool isNew, View &items);
  Text useVector(unsigned size);

  // statements.cpp
  Text statements(unsigned count, unsigned size);
  Text block(unsigned count, unsigned size);
  Text statement(unsigned size);
  Text declareValue(unsigned size);
  Text declareBuffer();
  Text outliveBranch(const View &view);
  Text declareAlias();
  Text allocateOnHeap(const Text &name, const Length &length);
  Text declareCell();
  Text declareState();
  Text bindView(View view, const char *stem);
  Text assignment(unsigned size);
  Text shuffleVariables();
  Text bulkOperation();
  Text branch(unsigned size);
  Text jump();
  Text loop(unsigned size);
  Text whileLoop(const Index &index, unsigned size);
  Length loopBound();
  Text heapBlock(unsigned size);
  Text lendPointer(unsigned size);
  Text substitutedCall();
  Text callStatement();
  Text observe();
  Text plantFault();

  Random random_;
  uint64_t seed_;
  unsigned names_ = 0;
  unsigned regions_ = 0;
  std::vector<Text> awkwardNames_;
  /// Most buffers have one element type, so that they can alias.
  Text main_;
  bool plantsFaults_ = false;
  /// Then every function is a kernel, and counts are large.
  bool hasLongLoops_ = false;
  std::vector<DataType> dataTypes_;
  std::vector<Function> functions_;
  Scope globals_;
  Scope scope_;
  Function current_;
};

} // namespace kc::differential
