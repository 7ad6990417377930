"""The laws of the library that the automation knows by name, by the file that states them.

It does without one that is not stated yet, which is how each file of the library is proved with the
help of those before it. It uses no other result unless the author, or a draft of `auto`, cites it.
"""

LIMIT_LAWS = (
    *("limit_constant", "limit_plus", "limit_minus", "limit_negative", "limit_times"),
    *("limit_inverse", "limit_sum", "limit_sqrt", "limit_exp", "limit_log", "limit_abs"),
    *("limit_larger", "limit_smaller", "limit_entropy", "limit_minus_entropy"),
)
EXTREME_VALUE_LAWS = (
    *("minimum_on_interval", "minimum_on_box"),
    *("minimum_on_simplex", "minimum_on_ball"),
)

_BY_FILE = {
    "arithmetic": """
        inverse_product inverse_of_inverse sqrt_zero sqrt_one sqrt_product sqrt_of_inverse
        inverse_of_sqrt
        product_sign product_with_one product_order zero_or_one_squared zero_or_one_mixture
        inverse_cancels inverse_sign inverse_order sqrt_square sqrt_sign sqrt_order sqrt_between
        square_of_either_sign quotient_against_one
        square_order floor_bounds floor_of_quotient ceiling_of_quotient""",
    "exponential": """
        inverse_of_exp log_of_exp log_one log_product log_of_inverse log_of_sqrt sqrt_of_exp
        exp_tangent exp_zero exp_add exp_sign exp_order exp_below_inverse exp_log log_sign
        log_order exp_plus_log exp_minus_log log_tangent log_above_inverse exp_doubling
        exp_below_tangent exp_cubic_bounds exp_seventh_bounds log_second_bounds log_third_bounds
        exp_plus_half_log""",
    "sums": """
        sum_empty sum_last sum_monotone sum_strict sum_congruent sum_constant sum_zero
        sum_indicator sum_linear sum_scaled sum_swap sum_nonnegative sum_nonpositive
        sum_positive sum_positive_somewhere term_below_sum sum_split sum_first sum_shift
        telescope cauchy_schwarz sum_up_to sum_from count_up_to count_from""",
    "products": """
        product_empty product_last product_congruent product_nonnegative product_positive
        product_monotone product_of_exponentials log_of_product""",
    "maximum": """
        max_attained max_bounds max_monotone max_congruent max_positive max_nonnegative
        max_single max_last min_attained min_bounds min_monotone min_congruent min_positive
        min_nonnegative min_single min_last max_shifted min_shifted
        argmax_is_best argmin_is_best argmax_is_first argmin_is_first
        argmax_where_is_best argmin_where_is_best""",
    "powers": """
        power_zero power_step power_of_inverse power_of_positive power_is_whole product_constant
        power_of_zero power_nonzero power_nonnegative power_above_one power_within_one""",
    "outcomes": """
        action_in_range action_unchanged action_chosen past_unchanged state_unchanged
        choices_in_range choices_of_pair sum_of_pairs""",
    "expectation": """
        probabilities_nonnegative probabilities_total probabilities_adapted
        drawn_has_positive_probability possible_at_start possible_earlier expect_draw
        expect_known_factor expect_constant expect_zero expect_unchanged expect_tower
        expect_monotone expect_nonnegative expect_nonpositive expect_congruent expect_linear
        expect_positive expect_sum likelihood_ratio""",
    "limits": " ".join([*LIMIT_LAWS, *EXTREME_VALUE_LAWS]),
}
LAWS = {law: file for file, laws in _BY_FILE.items() for law in laws.split()}

# A law such as `sum_monotone` is asked for under each name of its family, though not each has it.
_FAMILIES = (("sum", "product", "max", "min", "expect"), ("inverse", "exp", "log", "sqrt"))


def is_law(name: str) -> bool:
    """False if only others of its family have such a law. Any other unknown name is a mistake."""
    if name in LAWS:
        return True
    kind, _, rest = name.partition("_")
    relatives = (other for family in _FAMILIES if kind in family for other in family)
    if any(f"{other}_{rest}" in LAWS for other in relatives):
        return False
    raise LookupError(f"the automation knows no law `{name}`")
