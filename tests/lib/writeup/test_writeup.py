import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import curvework as cw
from curvework.answers.capture import capture
from curvework.writeup.reading import read_statistics, without_markup

FORMULAS = {
    "linear": "x",
    "quadratic": "x + I(x**2)",
    "cubic": "x + I(x**2) + I(x**3)",
    "piecewise": "x * high",
}
STYLES = [
    lambda text: text,
    lambda text: text.replace("²", "^2").replace(" ", "").replace("−", "-"),
    lambda text: text.replace("ΔR²", "change in R2").replace("R²", "R-squared"),
    lambda text: re.sub(r"(R|SE|\b[Fbtp]\b)", r"*\1*", text).replace("²", "<sup>2</sup>").replace(" < ", " &lt; "),
    lambda text: "$" + text.replace("Δ", r"\Delta ").replace("²", "^{2}").replace(", ", r",\ ") + "$",
    lambda text: re.sub(r"t\((\d+)\)", r"t = (\1)", text).replace("= .", "= 0."),
    lambda text: re.sub(r"([tF])\(([\d, ]+)\)", r"\1_{\2}", text).replace(" < ", r" \lt "),
]


def simulate(seed, rows=120):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    y = 1 + 0.1 * x + 0.04 * x**2 + random.normal(size=rows) * (0.5 + x / 4)
    return pd.DataFrame({"x": x, "y": y, "high": (x > 5) * 1})


def fit_all(data, **options):
    return {name: cw.fit(f"y ~ {right}", data, **options) for name, right in FORMULAS.items()}


def captured(fits):
    return {name: capture(fit) for name, fit in fits.items()}


@pytest.fixture(scope="module")
def fits():
    return fit_all(simulate(1))


@pytest.fixture(scope="module")
def models(fits):
    return captured(fits)


@pytest.fixture(scope="module")
def right(fits):
    """Right statistics, for the test paragraphs to put in right and wrong places."""
    line, curve, pieces = fits["linear"], fits["quadratic"], fits["piecewise"]
    robust = cw.fit("y ~ x * high", simulate(1), cov_type="HC3")
    table = cw.compare(line, curve, fits["cubic"])
    trends = {
        name: f"b = {test.effect[0]:.3f}, t(116) = {test.tvalue.item():.2f}, p = {float(test.pvalue):.3f}"
        for name, test in [("trend", pieces.t_test([0, 1, 0, 1])), ("robust_trend", robust.t_test([0, 1, 0, 1]))]
    }
    return trends | {
        "line": cw.apa(line),
        "curve": cw.apa(curve),
        "change": cw.apa(line, curve),
        "square": cw.apa(curve, "I(x**2)"),
        "bend": cw.apa(pieces, "x:high"),
        "robust_bend": cw.apa(robust, "x:high"),
        "r1": f"{line.rsquared:.3f}",
        "r2": f"{curve.rsquared:.3f}",
        "share2": f"{curve.rsquared:.1%}",
        "rest": f"{1 - line.rsquared:.1%}",
        "f1": f"{line.fvalue:.2f}",
        "f": f"{curve.tvalues.iloc[2] ** 2:.2f}",
        "t": f"{curve.tvalues.iloc[2]:.2f}",
        "b": f"{curve.params.iloc[2]:.4f}",
        "anova": f"F(1, 116) = {table.f.iloc[1]:.2f}, p = {table.p.iloc[1]:.3f}",
    }


@pytest.mark.parametrize(
    ("typed", "kind", "value", "df"),
    [
        *[
            (f"{name} = .216", "R2", 0.216, ())
            for name in ["R²", "R^2", "R2", "$R^2$", "*R*<sup>2</sup>", "R-squared", "_R_²", "R**2", r"\text{R}^{2}"]
        ],
        *[(f"{name} .006", "change", 0.006, ()) for name in ["ΔR² =", r"\Delta R^2 =", "The change in R² was"]],
        (r"21.6\% of the variance", "share", 0.216, ()),
        ("t(396)=2.5", "t", 2.5, (396,)),
        ("t = (396) = −.804", "t", -0.804, (396,)),
        ("t = 2.5, df = 396", "t", 2.5, (396,)),
        ("**F**(1,397) = 2.93.", "F", 2.93, (1, 397)),
        ("F-statistic: 54.77 on 2 and 397 DF", "F", 54.77, (2, 397)),
        *[(f"p = {p}", "p", 1.2e-5, ()) for p in ["1.2e-5", "1.2E-05", r"1.2 \times 10^{-5}", "1.2 × 10⁻⁵"]],
        ("p<.001", "p", 0.001, ()),
    ],
)
def test_ways_of_typing(typed, kind, value, df):
    assert [(s.kind, s.value, s.df) for s in read_statistics(without_markup(typed))] == [(kind, value, df)]


@pytest.mark.parametrize("typed", ["R² = 0,216", "ΔR² = .22 − .21", "t = 0.97 and 4.67", "t^2 = 2.9", "F = 1,204.5"])
def test_sums_and_lists_are_not_read(typed):
    assert read_statistics(without_markup(typed)) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("The linear model fitted well ({curve}).", r"\*R\*² and \*F\* of `quadratic`.*`linear` has"),
        ("A straight line accounts for {share2} of the variance in y.", "of `quadratic`"),
        ("With only the linear term in the model, x did well ({curve}).", "of `quadratic`"),
        ("The line gave {line}, whereas the cubic gave {curve}.", "of `quadratic`.*`cubic` has"),
        ("R² = {r1} for the quadratic model.", "of `linear`"),
        ("The quadratic model had R² = .912.", r"Check this \*R\*²"),
        ("It did well, R² = .912, F(1, 118) = {f1}.", r"Check this \*R\*²: `linear`"),
        ("It did well, R² = {r1}, F(1, 118) = 12.34.", r"Check this \*F\*: `linear`"),
        ("Adding a quadratic term helped, F(1, 93) = {f}.", r"freedom.*\(1, 117\)"),
        ("The test gave F(117, 1) = {f}.", r"freedom.*\(1, 117\)"),
        ("The bend is there, b = {b}, t(118) = {t}.", r"freedom: `quadratic`.*\(117\)"),
        ("It helped, ΔR² = .312, F(1, 117) = {f}.", "From `linear` to `quadratic`"),
        ("It was clear, t(117) = 1.20, p = .023.", r"gives \*p\* = .233"),
        ("It was clear, F(2, 50) = 1.50, p < .05.", r"gives \*p\* = .233"),
        ("It was unclear, t(50) = 4.00, p > .05.", r"gives \*p\* < .001"),
        ("We found b = 0.50, SE = 0.10, t(117) = 2.00.", "about 5.00"),
        ("Using HC3 standard errors, the slope changed ({bend}).", "classical.*`piecewise`"),
    ],
)
@pytest.mark.parametrize("style", [STYLES[0], lambda text: text.replace("R²", "$R^2$").replace(" = ", "=")])
def test_a_slip_draws_one_finding(text, message, style, right, models):
    text = style(text.format(**right))
    [finding] = cw.check_writeup(text, models)
    assert re.search(message, finding.message)
    assert finding.quote in text


@pytest.mark.parametrize(
    "text",
    [
        "The linear term mattered ({curve}).",
        "Adding a square to the linear model gave {curve}.",
        "Compared with the line, the fit was good ({curve}).",
        "The linear model missed something, so I went on ({curve}).",
        "The linear model was rejected, {change}.",
        "R² = {r1} for the linear model and R² = {r2} for the quadratic.",
        "R² = {r2} (linear model: R² = {r1}).",
        "The linear and quadratic models gave R² = {r1} and R² = {r2}, respectively.",
        "The general linear model gave {curve}.",
        "The linear model leaves {rest} of the variance.",
        "The linear model of age had R² = .912.",
        "On fresh data the quadratic model had R² = {r1}.",
        "The upper slope was steep ({trend}). With HC3 errors it was too ({robust_trend}).",
        "Using robust standard errors, the slope changed ({robust_bend}).",
        "The slope changed ({bend}), and with HC3 errors it still did.",
        "The effect was robust ({bend}).",
        "The quadratic term was tested, {anova}.",
        "Controlling for age, the quadratic term stayed, b = {b}, t(116) = {t}.",
        "The jump was small, b = 0.095, SE = 0.081, t(396) = 1.17, p = .24.",
        "One-sided, t(117) = 1.80, p = .037.",
        "We got t(116) = 0.97 and t(116) = 4.67, p = .33 and p < .001.",
        "We got t(116) = 0.97, with p < .05 as the threshold.",
        "We got t(116) = 30.00, p = 2.2e-16, and t(116) = 5.00, p = 0.000.",
    ],
)
def test_right_or_unclear_statements_draw_nothing(text, right, models):
    assert cw.check_writeup(text.format(**right), models) == []


def test_shapes_come_from_the_designs_in_any_row_order(right):
    data = simulate(1)
    models = {"a": smf.ols("y ~ x", data).fit(), "b": cw.fit("y ~ poly(x, 2)", data.sort_values("x"))}
    text = "The linear model gave {curve}. It rose, ΔR² = .312, F(1, 117) = {f}.".format(**right)
    borrowed, change = cw.check_writeup(text, models)
    assert "of `b`" in borrowed.message
    assert "From `a` to `b`" in change.message


def test_the_workbooks_own_slips(oracle, oracle_data):
    data = oracle_data("wages").assign(high=lambda data: (data.educ > 12) * 1)
    rights = {"mod1": "educ", "mod2": "poly(educ, 2)", "mod3": "poly(educ, 3)", "mod4": "educ * high"}
    models = {name: cw.fit(f"log(wage + 1) ~ {right}", data) for name, right in rights.items()}
    source = next((oracle.parent / "sources").glob("000*")).read_text()
    polynomial = source.split("9.5.2 Write up")[1].split("9.5.3")[0]
    assert [finding.quote for finding in cw.check_writeup(polynomial, models)] == [
        r"21.6% of the variance in log-wages (\(R^2 = .216, F(2, 397) = 54.77",
        r"\Delta R^2 = .005",
        "F(1, 293) = 2.93",
        "t(396) = 10.33",  # its neighbour, t(396) = 1.71, is a true test of the cubic
    ]
    assert cw.check_writeup(source.split("9.5.4 Write up")[1], models) == []


@pytest.mark.parametrize("seed", range(12))
def test_what_apa_writes_is_read_and_draws_nothing(seed):
    data = simulate(seed, rows=[16, 60, 400][seed % 3])
    fits = fit_all(data.assign(y=data.y * 1000.0 ** (seed // 3 - 2)), cov_type=["nonrobust", "HC3"][seed % 2])
    reports = [(f"The {name} model gave", cw.apa(fit), 3) for name, fit in fits.items()]
    for name, fit in fits.items():
        reports += [(f"In the {name} model we have", cw.apa(fit, term), 4) for term in fit.params.index]
    for smaller, larger in [("linear", "quadratic"), ("quadratic", "cubic"), ("linear", "piecewise")]:
        reports.append((f"The {larger} model gave", cw.apa(fits[smaller], fits[larger]), 3))
    models = captured(fits)
    for style in STYLES:
        text = " ".join(f"{words} {style(report)}." for words, report, _ in reports)
        assert len(read_statistics(without_markup(text))) == sum(count for *_, count in reports)
        assert cw.check_writeup(text, models) == []


NUMBERS = st.sampled_from(["0", "1", "117", ".05", "-2.5", "1e999", "1e-999", "9e99", "1e-320", "99%", "9" * 12])
PIECES = st.one_of(
    st.text(max_size=4),
    st.sampled_from([", ", ". ", " the linear model ", " cubic term ", " using robust errors ", " and ", "$", "\n"]),
    st.builds("{} = {}, ".format, st.sampled_from(["R²", "ΔR²", "p", "b", "SE", "z", "t", "F"]), NUMBERS),
    st.builds("F({}, {}) = {}, p < {}".format, NUMBERS, NUMBERS, NUMBERS, NUMBERS),
    st.builds("t({}) = {}, p = {}".format, NUMBERS, NUMBERS, NUMBERS),
)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(PIECES, max_size=12).map("".join))
def test_any_text_is_survived(models, text):
    assert all(finding.quote in text for finding in cw.check_writeup(text, models))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("field", ["response", "fitted", "design", "coefficients", "covariance", "df_resid"])
@pytest.mark.parametrize("factor", [0, -1, 1e-300, 1e300])
def test_any_model_is_survived(field, factor, right, models):
    damaged = {
        name: model.model_copy(update={field: getattr(model, field) * factor, "cov_type": "HC3"})
        for name, model in models.items()
    }
    text = "The line gave {curve}. {change}. Using HC3 errors, {bend}. So t(50) = 4.00, p = .50.".format(**right)
    assert cw.check_writeup(text, damaged | {"absent": None, "word": "yes"})[-1].quote == "t(50) = 4.00, p = .50"


def test_findings_print_with_the_quote_kept_as_text(models):
    findings = cw.check_writeup("<i>t</i>(50) = 4.00, `p` = .50", models)
    assert findings._repr_markdown_().startswith("- `t</i>(50) = 4.00, p = .50`: This")
    assert repr(cw.check_writeup("Nothing to check.", models)).startswith("No slip found")


def test_plain_models_need_no_heavy_library(models, right):
    script = (
        "import sys, curvework as cw; from curvework.answers.kinds.model import ModelAnswer\n"
        "found = cw.check_writeup(sys.argv[1], {'linear': ModelAnswer.model_validate_json(sys.stdin.read())})\n"
        "print(len(found), *{'pandas', 'statsmodels', 'scipy.stats'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, f"R² = .912, F(1, 118) = {right['f1']}, p < .001"]
    result = subprocess.run(command, input=models["linear"].model_dump_json(), capture_output=True, text=True)
    assert result.stdout == "1\n", result.stderr
