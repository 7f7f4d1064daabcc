// Z3's C functions, found when they are first called. Loading the library takes a large part of a
// small run, and most runs have no question for it.
#pragma once

#include <z3.h>

#include <atomic>

namespace kc::verify {

/// Throws GiveUp if the library or the function is missing.
void *findInZ3(const char *name);

template <typename Signature>
class Z3Function;

template <typename Result, typename... Parameters>
class Z3Function<Result(Parameters...)> {
public:
  constexpr explicit Z3Function(const char *name) : name_(name) {}

  Result operator()(Parameters... arguments) const {
    if (!address_)
      address_ = findInZ3(name_);
    return reinterpret_cast<Result (*)(Parameters...)>(address_.load())(arguments...);
  }

private:
  const char *name_;
  mutable std::atomic<void *> address_ = nullptr;
};

// Within this namespace, each hides the function of the same name.
#define KC_Z3(name) inline constinit const Z3Function<decltype(::name)> name(#name)
KC_Z3(Z3_ast_vector_dec_ref);
KC_Z3(Z3_ast_vector_get);
KC_Z3(Z3_ast_vector_inc_ref);
KC_Z3(Z3_ast_vector_size);
KC_Z3(Z3_del_config);
KC_Z3(Z3_del_context);
KC_Z3(Z3_get_bool_value);
KC_Z3(Z3_get_bv_sort_size);
KC_Z3(Z3_get_error_code);
KC_Z3(Z3_get_numeral_string);
KC_Z3(Z3_get_sort);
KC_Z3(Z3_is_numeral_ast);
KC_Z3(Z3_mk_add);
KC_Z3(Z3_mk_and);
KC_Z3(Z3_mk_app);
KC_Z3(Z3_mk_bool_sort);
KC_Z3(Z3_mk_bv_sort);
KC_Z3(Z3_mk_bvadd);
KC_Z3(Z3_mk_bvand);
KC_Z3(Z3_mk_bvashr);
KC_Z3(Z3_mk_bvmul);
KC_Z3(Z3_mk_bvneg);
KC_Z3(Z3_mk_bvor);
KC_Z3(Z3_mk_bvsdiv);
KC_Z3(Z3_mk_bvsle);
KC_Z3(Z3_mk_bvsmod);
KC_Z3(Z3_mk_bvsub);
KC_Z3(Z3_mk_bvudiv);
KC_Z3(Z3_mk_bvurem);
KC_Z3(Z3_mk_bvxor);
KC_Z3(Z3_mk_config);
KC_Z3(Z3_mk_context);
KC_Z3(Z3_mk_div);
KC_Z3(Z3_mk_eq);
KC_Z3(Z3_mk_extract);
KC_Z3(Z3_mk_false);
KC_Z3(Z3_mk_fpa_add);
KC_Z3(Z3_mk_fpa_div);
KC_Z3(Z3_mk_fpa_eq);
KC_Z3(Z3_mk_fpa_lt);
KC_Z3(Z3_mk_fpa_mul);
KC_Z3(Z3_mk_fpa_rne);
KC_Z3(Z3_mk_fpa_rtz);
KC_Z3(Z3_mk_fpa_sort_32);
KC_Z3(Z3_mk_fpa_sort_64);
KC_Z3(Z3_mk_fpa_sub);
KC_Z3(Z3_mk_fpa_to_fp_bv);
KC_Z3(Z3_mk_fpa_to_fp_float);
KC_Z3(Z3_mk_fpa_to_fp_signed);
KC_Z3(Z3_mk_fpa_to_ieee_bv);
KC_Z3(Z3_mk_fpa_to_sbv);
KC_Z3(Z3_mk_fresh_const);
KC_Z3(Z3_mk_fresh_func_decl);
KC_Z3(Z3_mk_implies);
KC_Z3(Z3_mk_int64);
KC_Z3(Z3_mk_int_sort);
KC_Z3(Z3_mk_ite);
KC_Z3(Z3_mk_le);
KC_Z3(Z3_mk_mod);
KC_Z3(Z3_mk_mul);
KC_Z3(Z3_mk_not);
KC_Z3(Z3_mk_numeral);
KC_Z3(Z3_mk_or);
KC_Z3(Z3_mk_params);
KC_Z3(Z3_mk_sign_ext);
KC_Z3(Z3_mk_simple_solver);
KC_Z3(Z3_mk_string_symbol);
KC_Z3(Z3_mk_true);
KC_Z3(Z3_mk_zero_ext);
KC_Z3(Z3_model_dec_ref);
KC_Z3(Z3_model_eval);
KC_Z3(Z3_model_inc_ref);
KC_Z3(Z3_params_dec_ref);
KC_Z3(Z3_params_inc_ref);
KC_Z3(Z3_params_set_bool);
KC_Z3(Z3_params_set_uint);
KC_Z3(Z3_set_error_handler);
KC_Z3(Z3_solver_assert);
KC_Z3(Z3_solver_check_assumptions);
KC_Z3(Z3_solver_dec_ref);
KC_Z3(Z3_solver_get_model);
KC_Z3(Z3_solver_get_statistics);
KC_Z3(Z3_solver_get_unsat_core);
KC_Z3(Z3_solver_inc_ref);
KC_Z3(Z3_solver_interrupt);
KC_Z3(Z3_solver_set_params);
KC_Z3(Z3_stats_dec_ref);
KC_Z3(Z3_stats_get_double_value);
KC_Z3(Z3_stats_get_key);
KC_Z3(Z3_stats_get_uint_value);
KC_Z3(Z3_stats_inc_ref);
KC_Z3(Z3_stats_is_uint);
KC_Z3(Z3_stats_size);
#undef KC_Z3

} // namespace kc::verify
