#include "codegen/c/printer.h"

#include "ast/support/text.h"
#include "codegen/c/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cstring>

namespace kc::c {
namespace {

constexpr size_t blockIndent = 2;
constexpr size_t continuationIndent = 4;
/// Deeper code stays here, so that it keeps some room and the output stays linear in size.
constexpr size_t deepestMargin = 56;

char *put(char *out, llvm::StringRef text) {
  // Most pieces are a few bytes, for which a call of memcpy costs more than this loop.
  for (const char byte : text)
    *out++ = byte;
  return out;
}

char *putFlat(char *out, Expr expr);

char *putList(char *out, llvm::StringRef open, Exprs items, llvm::StringRef close) {
  out = put(out, open);
  for (size_t i = 0; i < items.size(); ++i)
    out = putFlat(i == 0 ? out : put(out, ", "), items[i]);
  return put(out, close);
}

/// Writes at most `expr->width` bytes.
char *putFlat(char *out, Expr expr) {
  const Exprs operands = expr->operands();
  switch (expr->kind) {
  case Kind::Atom:
  case Kind::Words:
  case Kind::String: return put(out, expr->text);
  case Kind::Prefix: return putFlat(put(out, expr->text), operands[0]);
  case Kind::Suffix: return put(putFlat(out, operands[0]), expr->text);
  case Kind::Infix: return putFlat(put(putFlat(out, operands[0]), expr->text), operands[1]);
  case Kind::Index: return putList(putFlat(out, operands[0]), "[", operands[1], "]");
  case Kind::Preprocessed:
  case Kind::Conditional:
    out = put(putFlat(out, operands[0]), " ? ");
    return putFlat(put(putFlat(out, operands[1]), " : "), operands[2]);
  case Kind::Parentheses: return putList(out, "(", operands, ")");
  case Kind::Call: return putList(putFlat(out, operands[0]), "(", operands.drop_front(), ")");
  case Kind::Braces: return putList(out, "{ ", operands, " }");
  }
  return out;
}

/// Whether the expression opens a list soon, so that it reads well when begun at the end of a line.
bool endsInList(Expr expr, Kind list) {
  return expr->kind == list || (expr->kind == Kind::Prefix && endsInList(expr->operand(0), list));
}

size_t firstWordWidth(llvm::StringRef words) { return std::min(words.find(' '), words.size()); }

/// Of the start of the expression, up to the first place where a line may end.
size_t unbreakableWidth(Expr expr) {
  switch (expr->kind) {
  case Kind::Atom: return expr->width;
  case Kind::Words:
  case Kind::Prefix: return firstWordWidth(expr->text);
  case Kind::Suffix:
  case Kind::Infix:
  case Kind::Index:
  case Kind::Call: return unbreakableWidth(expr->operand(0));
  default: return 1;
  }
}

/// The length of the character or escape at the start of a string literal's contents.
size_t unitLength(llvm::StringRef contents) {
  if (contents.front() != '\\')
    return 1;
  return llvm::isDigit(contents[1]) ? 4 : 2;
}

} // namespace

void Printer::clear(unsigned depth) {
  text_.clear();
  lineStart_ = 0;
  depth_ = depth;
}

void Printer::startLine(size_t margin) {
  margin_ = std::min(margin, deepestMargin);
  text_.append(margin_, ' ');
}

void Printer::endLine() {
  text_.push_back('\n');
  lineStart_ = text_.size();
}

void Printer::breakLine(size_t margin) {
  if (inDirective_)
    write(" \\");
  endLine();
  startLine(margin);
}

void Printer::continueLine(size_t wordWidth) {
  const size_t needed = wordWidth + strlen(") {");
  breakLine(std::min(continuation_, columns - std::min(needed, columns)));
}

void Printer::line(llvm::StringRef before, Expr expr, llvm::StringRef after) {
  startLine(depth_ * blockIndent);
  continuation_ = margin_ + continuationIndent;
  write(before);
  if (expr)
    print(expr, after.size());
  write(after);
  endLine();
}

void Printer::openFor(Expr first, Expr condition, Expr step) {
  startLine(depth_ * blockIndent);
  write("for (");
  continuation_ = column();
  print(first, 1);
  write(";");
  printAfterBreak(condition, 1);
  write(";");
  printAfterBreak(step, 3);
  write(") {");
  endLine();
  indent();
}

void Printer::directive(llvm::StringRef before, Expr expr) {
  const llvm::SaveAndRestore<bool> inDirective(inDirective_, true);
  const llvm::SaveAndRestore<unsigned> atMargin(depth_, 0);
  line(before, expr);
}

void Printer::comment(llvm::StringRef text) {
  const size_t room = columns - std::min(depth_ * blockIndent, deepestMargin);
  const std::vector<std::string> lines = commentLines(text, room - strlen(" * "));
  if (!lineComments_ && lines.size() == 1 && lines[0].size() + strlen("/*  */") <= room)
    return line("/* " + lines[0] + " */");
  const std::string margin = lineComments_ ? "//" : " *";
  if (!lineComments_)
    line("/*");
  for (const std::string &words : lines)
    line(margin, nullptr, words.empty() ? "" : " " + words);
  if (!lineComments_)
    line(" */");
}

void Printer::verbatim(llvm::StringRef lines) {
  if (lines.empty())
    return;
  write(lines);
  if (!endsWith(lines, "\n"))
    text_.push_back('\n');
  lineStart_ = text_.size();
}

std::string Printer::flat(Expr expr) {
  std::string text(expr->width, ' ');
  text.resize(static_cast<size_t>(putFlat(text.data(), expr) - text.data()));
  return text;
}

void Printer::printFlat(Expr expr) {
  const size_t start = text_.size();
  text_.resize_for_overwrite(start + expr->width);
  putFlat(text_.data() + start, expr);
}

void Printer::print(Expr expr, size_t following) {
  if (expr->kind == Kind::Atom || fits(expr->width + following))
    return printFlat(expr);
  const Exprs operands = expr->operands();
  switch (expr->kind) {
  case Kind::Atom: return;
  case Kind::Words: return printWords(expr->text, following);
  case Kind::String: return printString(expr->text, following);
  case Kind::Prefix:
    printWords(expr->text, 1);
    if (!fits(operands[0]->kind == Kind::Atom ? operands[0]->width + following
                                              : unbreakableWidth(operands[0]) + 1))
      continueLine(unbreakableWidth(operands[0]));
    return print(operands[0], following);
  case Kind::Suffix:
    print(operands[0], std::min(expr->text.size() + following, columns / 2));
    if (!fits(expr->text.size() + following))
      breakLine(continuation_);
    return printWords(expr->text, following);
  case Kind::Infix: return printInfix(expr, following);
  case Kind::Index:
    print(operands[0], 1);
    write("[");
    printList(operands[1], following + 1);
    return write("]");
  case Kind::Conditional: return printConditional(expr, following);
  case Kind::Parentheses:
    write("(");
    printList(operands, following + 1);
    return write(")");
  case Kind::Call:
    print(operands[0], 1);
    write("(");
    printList(operands.drop_front(), following + 1);
    return write(")");
  case Kind::Braces: return printBraces(operands);
  case Kind::Preprocessed: return printPreprocessed(expr);
  }
}

void Printer::printAfterBreak(Expr expr, size_t following) {
  if (fits(1 + expr->width + following) || column() < continuation_)
    write(" ");
  else
    continueLine(unbreakableWidth(expr));
  print(expr, following);
}

void Printer::printInfix(Expr expr, size_t following) {
  const llvm::StringRef op = expr->text.rtrim();
  const Expr rhs = expr->operand(1);
  print(expr->operand(0), op.size() + strlen(" {"));
  write(op);
  const bool fitsOnNextLine = continuation_ + rhs->width + following <= columns;
  const bool staysHere = expr->precedence == Precedence::Assignment && !fitsOnNextLine &&
                         (rhs->kind == Kind::Braces || column() < columns / 3);
  if (!staysHere)
    return printAfterBreak(rhs, following);
  write(" ");
  print(rhs, following);
}

void Printer::printConditional(Expr expr, size_t following) {
  print(expr->operand(0), 0);
  breakLine(continuation_);
  write("? ");
  print(expr->operand(1), 0);
  breakLine(continuation_);
  write(": ");
  print(expr->operand(2), following);
}

/// Items line up under the first where they all have room there, and start a new line otherwise.
void Printer::printList(Exprs items, size_t following) {
  size_t widest = 0;
  for (size_t i = 0; i < items.size(); ++i)
    widest = std::max(widest, items[i]->width + (i + 1 == items.size() ? following : 1));
  const bool linesUp =
      column() <= deepestMargin && (fits(widest) || (items.size() == 1 && column() <= columns / 3 &&
                                                     fits(unbreakableWidth(items[0]) + 1)));
  const bool onNewLine =
      !linesUp && column() > margin_ + continuationIndent && !items.empty() &&
      items[0]->kind != Kind::Preprocessed &&
      !(items.size() == 1 && endsInList(items[0], Kind::Braces) && column() <= deepestMargin);
  const llvm::SaveAndRestore<size_t> inner(continuation_,
                                           linesUp ? column() : margin_ + continuationIndent);
  if (onNewLine)
    continueLine(unbreakableWidth(items[0]));
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t after = i + 1 == items.size() ? following : 1;
    if (i == 0) {
      print(items[i], after);
    } else {
      write(",");
      printAfterBreak(items[i], after);
    }
  }
}

/// Plain values fill their lines; anything larger has a line to itself.
void Printer::printBraces(Exprs items) {
  const size_t outer = margin_;
  const bool fills = llvm::all_of(items, [](Expr item) {
    return item->kind == Kind::Atom || item->precedence == Precedence::Prefix;
  });
  const llvm::SaveAndRestore<size_t> inner(continuation_, outer + blockIndent + continuationIndent);
  const size_t after = inDirective_ ? strlen(", \\") : 1;
  write("{");
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0)
      write(",");
    if (i > 0 && fills && fits(1 + items[i]->width + after))
      write(" ");
    else
      breakLine(outer + blockIndent);
    // A table of numbers is one run of words.
    if (items[i]->kind == Kind::Words)
      continuation_ = outer + blockIndent;
    print(items[i], after);
  }
  breakLine(outer);
  write("}");
}

void Printer::printWords(llvm::StringRef text, size_t following) {
  while (!fits(text.size() + following)) {
    const size_t room = columns - std::min(column(), columns);
    size_t space = text.rfind(' ', std::min(room + 1, text.size() - 1));
    if (space == llvm::StringRef::npos)
      space = text.drop_back().find(' ');
    if (space == llvm::StringRef::npos)
      break;
    write(text.take_front(space));
    text = text.drop_front(space + 1);
    continueLine(firstWordWidth(text));
  }
  write(text);
}

/// C joins adjacent literals. A piece ends after a space where it has one, and never in an escape.
void Printer::printString(llvm::StringRef literal, size_t following) {
  llvm::StringRef rest = literal.drop_front().drop_back();
  while (!fits(rest.size() + 2 + following) && !rest.empty()) {
    size_t end = unitLength(rest);
    size_t afterSpace = 0;
    while (end < rest.size() && fits(end + unitLength(rest.drop_front(end)) + strlen("\"\" \\"))) {
      end += unitLength(rest.drop_front(end));
      if (rest[end - 1] == ' ')
        afterSpace = end;
    }
    end = afterSpace != 0 ? afterSpace : end;
    if (end == rest.size())
      break;
    text_.append({"\"", rest.take_front(end), "\""});
    rest = rest.drop_front(end);
    breakLine(continuation_);
  }
  text_.append({"\"", rest, "\""});
}

void Printer::printPreprocessed(Expr expr) {
  const auto arm = [&](llvm::StringRef directive, Expr value) {
    endLine();
    write(directive);
    breakLine(continuation_);
    if (value)
      print(value, 0);
  };
  arm("#if " + flat(expr->operand(0)), expr->operand(1));
  arm("#else", expr->operand(2));
  arm("#endif", nullptr);
}

} // namespace kc::c
