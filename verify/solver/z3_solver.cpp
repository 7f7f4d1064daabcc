#include "verify/solver/z3_solver.h"

#include "verify/solver/z3_translator.h"

#include <map>

namespace kc::verify {
namespace {

/// Of the whole context.
uint64_t workOf(Z3_context z3, Z3_solver solver) {
  Z3_stats statistics = Z3_solver_get_statistics(z3, solver);
  Z3_stats_inc_ref(z3, statistics);
  uint64_t count = 0;
  for (unsigned i = 0; i < Z3_stats_size(z3, statistics); ++i)
    if (std::string_view(Z3_stats_get_key(z3, statistics, i)) == "rlimit count")
      count = Z3_stats_is_uint(z3, statistics, i)
                  ? Z3_stats_get_uint_value(z3, statistics, i)
                  : static_cast<uint64_t>(Z3_stats_get_double_value(z3, statistics, i));
  Z3_stats_dec_ref(z3, statistics);
  return count;
}

} // namespace

struct SolverContext::Implementation {
  static Z3_context makeContext() {
    Z3_config config = Z3_mk_config();
    Z3_context made = Z3_mk_context(config);
    Z3_del_config(config);
    // Z3's own handler would end the process.
    Z3_set_error_handler(made, nullptr);
    return made;
  }
  ~Implementation() { Z3_del_context(z3); }

  Z3_context z3 = makeContext();
  std::map<Encoding, std::unique_ptr<Translator>> translators;
  uint64_t work = 0;
};

SolverContext::SolverContext() : implementation_(std::make_unique<Implementation>()) {}
SolverContext::~SolverContext() = default;

uint64_t SolverContext::work() const { return implementation_->work; }

struct Solver::Implementation {
  Implementation(SolverContext::Implementation &shared, Translator &translator)
      : shared(shared), translator(translator) {}

  SolverContext::Implementation &shared;
  Z3_context z3 = shared.z3;
  Translator &translator;
  Z3_solver solver = nullptr;
  Z3_model model = nullptr;
  bool failed = false;
  /// Each wish, with the literal that turns it on.
  llvm::DenseMap<Term, Z3_ast> switches;
  TermList lastWishes;

  void add(Z3_ast fact) {
    failed |= fact == nullptr;
    if (fact)
      Z3_solver_assert(z3, solver, fact);
    failed |= Z3_get_error_code(z3) != Z3_OK;
  }

  Z3_ast switchFor(Term wish) {
    Z3_ast &literal = switches[wish];
    if (!literal) {
      literal = Z3_mk_fresh_const(z3, "wish", Z3_mk_bool_sort(z3));
      add(Z3_mk_implies(z3, literal, translator.translate(wish)));
    }
    return literal;
  }

  /// A model is only ever a candidate that Model checks, so any answer will do for no answer.
  Number evaluate(Z3_ast expression, bool isBoolean) const {
    Z3_ast value = nullptr;
    if (!Z3_model_eval(z3, model, expression, /*model_completion=*/true, &value))
      return 0;
    if (isBoolean)
      return Z3_get_bool_value(z3, value) == Z3_L_TRUE ? 1 : 0;
    return Z3_is_numeral_ast(z3, value) ? translator.read(value) : 0;
  }
};

Solver::Solver(SolverContext &context, Encoding encoding, unsigned resourceLimit) {
  SolverContext::Implementation &shared = *context.implementation_;
  Z3_context z3 = shared.z3;
  std::unique_ptr<Translator> &translator = shared.translators[encoding];
  if (!translator)
    translator = Translator::create(z3, encoding);
  implementation_ = std::make_unique<Implementation>(shared, *translator);
  Z3_solver solver = implementation_->solver = Z3_mk_simple_solver(z3);
  Z3_solver_inc_ref(z3, solver);
  Z3_params parameters = Z3_mk_params(z3);
  Z3_params_inc_ref(z3, parameters);
  Z3_params_set_uint(z3, parameters, Z3_mk_string_symbol(z3, "rlimit"), resourceLimit);
  // Otherwise Z3 takes over the process's handler of SIGINT.
  Z3_params_set_bool(z3, parameters, Z3_mk_string_symbol(z3, "ctrl_c"), false);
  Z3_solver_set_params(z3, solver, parameters);
  Z3_params_dec_ref(z3, parameters);
}

Solver::~Solver() {
  if (implementation_->model)
    Z3_model_dec_ref(implementation_->z3, implementation_->model);
  Z3_solver_dec_ref(implementation_->z3, implementation_->solver);
}

void Solver::add(Term fact) { implementation_->add(implementation_->translator.translate(fact)); }

void Solver::restrictToRange(Term term) {
  Implementation &self = *implementation_;
  Translator &translator = self.translator;
  Z3_ast value = translator.translate(term);
  if (term->range.low)
    self.add(translator.atMost(translator.numeral(*term->range.low), value));
  if (term->range.high)
    self.add(translator.atMost(value, translator.numeral(*term->range.high)));
  if (!term->unknown)
    return;
  for (const Number &excluded : term->unknown->excluded) {
    const Asts sides{translator.atMost(value, translator.numeral(excluded - 1)),
                     translator.atMost(translator.numeral(excluded + 1), value)};
    self.add(Z3_mk_or(self.z3, 2, sides.data()));
  }
}

Answer Solver::check(llvm::ArrayRef<Term> wishes, Watchdog::Alarm &alarm) {
  Implementation &self = *implementation_;
  self.lastWishes.assign(wishes.begin(), wishes.end());
  Asts literals;
  for (const Term wish : wishes)
    literals.push_back(self.switchFor(wish));
  if (self.failed || alarm.hasRung())
    return Answer::Unknown;
  Z3_lbool answer = Z3_L_UNDEF;
  alarm.guard(
      [&] {
        answer =
            Z3_solver_check_assumptions(self.z3, self.solver, literals.size(), literals.data());
      },
      [&] { Z3_solver_interrupt(self.z3, self.solver); });
  self.shared.work = workOf(self.z3, self.solver);
  if (answer != Z3_L_TRUE)
    return answer == Z3_L_FALSE ? Answer::Unsatisfiable : Answer::Unknown;
  Z3_model model = Z3_solver_get_model(self.z3, self.solver);
  if (!model)
    return Answer::Unknown;
  Z3_model_inc_ref(self.z3, model);
  if (Z3_model earlier = std::exchange(self.model, model))
    Z3_model_dec_ref(self.z3, earlier);
  return Answer::Satisfiable;
}

TermList Solver::conflict() const {
  const Implementation &self = *implementation_;
  Z3_ast_vector core = Z3_solver_get_unsat_core(self.z3, self.solver);
  Z3_ast_vector_inc_ref(self.z3, core);
  llvm::DenseSet<Z3_ast> literals;
  for (unsigned i = 0; i < Z3_ast_vector_size(self.z3, core); ++i)
    literals.insert(Z3_ast_vector_get(self.z3, core, i));
  Z3_ast_vector_dec_ref(self.z3, core);
  TermList wishes;
  for (const Term wish : self.lastWishes)
    if (literals.count(self.switches.lookup(wish)))
      wishes.push_back(wish);
  return wishes;
}

Number Solver::valueOf(Term term) const {
  return implementation_->evaluate(implementation_->translator.translate(term), term->isBoolean);
}

Number Solver::valueOf(const Unknown &unknown, llvm::ArrayRef<Number> arguments) const {
  Translator &translator = implementation_->translator;
  Asts numerals;
  for (const Number &argument : arguments)
    numerals.push_back(translator.numeral(argument));
  return implementation_->evaluate(translator.apply(unknown, numerals), unknown.isBoolean);
}

} // namespace kc::verify
