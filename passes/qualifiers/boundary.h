// The part of mutability analysis that bodies do not show: what code outside the program can
// touch stays as declared.
#pragma once

#include "passes/qualifiers/mutability.h"

namespace kc::qualifiers {

/// Whether C code that gets hold of an array of this pointer type may cast const away and write it.
/// A `cbuf` is only a view, except in extracted code, where it is how F* gives a constant table.
bool mayBeWrittenByC(const core::Type &array, const Declaration &owner);

class Boundary {
public:
  Boundary(const core::Program &program, Mutability &result);

  /// Adds what the headers, externals and raw C can reach.
  void addDeclarations();

  /// Keeps the levels from `first` on as declared, and the fields of every data type that they
  /// lead to: for a value that unknown code, or another type, has access to.
  void expose(const core::Type &type, Level first, Reason reason);

  /// A value of this type is overwritten as a whole, so no field in it can be const.
  void assignWhole(const core::Type &type, Reason reason) {
    if (type.data || type.isArray())
      assignFields(type, reason);
  }

  /// Exposes a type that a cast passes off as another.
  void reinterpret(const core::Type &type, Level first, Reason reason);

  /// The forms in which an external may give a pointer back: in its result, in what it modifies, or
  /// to a callback.
  struct Outputs {
    bool writable = false;
    bool readOnly = false;
    /// Behind `any`, or in a type that C defines.
    bool untyped = false;
    /// As a writable argument of a callback. That leaves the external's prototype as it is.
    bool writableInCallback = false;
  };
  /// `arguments` is empty where they are unknown.
  static Outputs outputsOf(const core::Function &external, llvm::ArrayRef<core::Expr *> arguments);
  /// Lets the pointer with the level `argument` flow wherever the external could put it.
  void passToExternal(const core::Function &external, core::LocalId parameter,
                      const Outputs &outputs, Level argument, Range range);
  /// The pointer is made from a number, which may be an address that an external has given away.
  void forgePointer(Level pointer, Range range);

private:
  void keepAsDeclared(const core::Type &type, Level first, Reason reason);
  void keepPointer(const core::Type &pointer, Level level, Reason reason);
  void keepFields(const core::DataType &data, Reason reason);
  void exposeData(const core::DataType &data, Reason reason);
  void assignFields(const core::Type &type, Reason reason);

  void addExported(const core::Function &function);
  void addExternal(const core::Function &function);
  void addNamesakes();
  void addRawCFunction(const core::Function &function);
  void addGlobal(const core::Global &global, bool namedByRawC);
  void keepPointersToArrays(const core::Variable &variable, Level first);
  void requestConst(const core::Function &function);

  const core::Program &program_;
  Mutability &result_;
  const Levels &levels_;
  LevelGraph &graph_;
  // By the id of the data type.
  std::vector<bool> exposed_;
  std::vector<bool> assigned_;
  /// Stands for every pointer that an external hides. It is written if one can come out again.
  Level hidden_;
  /// Stands for every pointer that an external is given.
  Level lent_;
};

} // namespace kc::qualifiers
