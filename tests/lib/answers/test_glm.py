import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import curvework as cw
from curvework_grader.keys import Glm, Mistake, Model, Number, glm, ols, question
from judging import diagnosis, in_turn, outcome

POISSON, BINOMIAL = sm.families.Poisson(), sm.families.Binomial()


def ponds(student="glm"):
    draw = cw.Draw(student)
    data = pd.DataFrame({"x": draw.uniform("x", 0, 3, 80), "z": draw.normal("z", 50, 9, 80)})
    data["hours"] = 1 + draw.poisson("hours", 4, 80)
    data["n"] = draw.poisson("n", data.hours * np.exp(0.6 * data.x - 0.5))
    chance = 1 / (1 + np.exp(1.5 - data.x))
    return data.assign(yes=draw.binomial("yes", 1, chance), hits=draw.binomial("hits", data.hours, chance))


D = ponds()


@settings(max_examples=10)
@given(st.integers(1, 10**6))
def test_the_keys_fit_agrees_with_statsmodels(student):
    d = ponds(student)
    for ours, theirs in [
        (glm(d.n, d.x, d.z, family="poisson", offset=np.log(d.hours)),
         smf.glm("n ~ x + z", d, family=POISSON, exposure=d.hours)),
        (glm(d.yes, d.x, d.z, family="binomial"), smf.glm("yes ~ x + z", d, family=BINOMIAL)),
        (glm(d.hits, d.x, d.z, family="binomial", link="probit", trials=d.hours),
         smf.glm("hits + I(hours - hits) ~ x + z", d, family=sm.families.Binomial(sm.families.links.Probit()))),
    ]:  # fmt: skip
        fit, x = theirs.fit(tol=1e-13), ours.term(d.x)
        assert ours.coefficients == pytest.approx(fit.params.to_numpy(), rel=1e-5, abs=1e-7)
        assert [x.se, x.p, *x.interval()] == pytest.approx([fit.bse.x, fit.pvalues.x, *fit.conf_int().loc["x"]], 1e-4)
        assert [ours.deviance, ours.pearson_chi2] == pytest.approx([fit.deviance, fit.pearson_chi2], 1e-6)


def test_every_way_to_a_poisson_model():
    expected = Glm(glm(D.n, D.x, family="poisson", offset=np.log(D.hours)), errors=True)
    shuffled = D.sample(frac=1, random_state=0, ignore_index=True)
    for fit in [
        smf.poisson("n ~ x", D, exposure=D.hours).fit(disp=False),
        smf.poisson("n ~ x", D, offset=np.log(D.hours)).fit(disp=False, method="bfgs"),
        smf.glm("n ~ I(2 * x - 1)", shuffled, family=POISSON, exposure=shuffled.hours).fit(),
        smf.glm("I(n / hours) ~ x", D, family=POISSON, var_weights=D.hours).fit(),
        sm.Poisson(D.n.to_numpy(), np.vander(D.x, 2), exposure=D.hours.to_numpy()).fit(disp=False),
    ]:
        assert outcome(fit, expected) == "right"
    assert outcome(smf.poisson("n ~ x", D).fit(disp=False), expected) == "wrong"
    quasi = smf.glm("n ~ x", D, family=POISSON, exposure=D.hours).fit(scale="X2")
    assert "standard errors" in diagnosis(quasi, expected).message
    assert outcome(quasi, Glm(expected.value.quasi(), errors=True)) == "right"


def test_every_way_to_a_binomial_model():
    expected = Glm(glm(D.yes, D.x, family="binomial"))
    assert outcome(smf.logit("yes ~ x", D).fit(disp=False), expected) == "right"
    assert outcome(smf.glm("yes ~ x", D[::-1], family=BINOMIAL).fit(), expected) == "right"
    assert "other outcome" in diagnosis(smf.glm("I(yes == 1) ~ x", D, family=BINOMIAL).fit(), expected).message
    assert "`probit` link" in diagnosis(smf.probit("yes ~ x", D).fit(disp=False), expected).message
    grouped = Glm(glm(D.hits, D.x, family="binomial", trials=D.hours))
    assert outcome(smf.glm("hits + I(hours - hits) ~ x", D, family=BINOMIAL).fit(), grouped) == "right"
    for weights in ("var_weights", "freq_weights"):
        assert (
            outcome(smf.glm("I(hits / hours) ~ x", D, family=BINOMIAL, **{weights: D.hours}).fit(), grouped) == "right"
        )
    assert outcome(smf.glm("I(hits / hours) ~ x", D, family=BINOMIAL).fit(), grouped) == "wrong"


def test_the_family_counts_even_where_the_fitted_values_agree():
    by_poisson, by_squares = smf.poisson("n ~ yes", D).fit(disp=False), smf.ols("n ~ yes", D).fit()
    counts, squares = glm(D.n, D.yes, family="poisson"), ols(D.n, D.yes)
    assert "least squares" in diagnosis(by_squares, Glm(counts)).message
    assert outcome(by_squares, Glm(counts, Mistake("ols", squares, ""))) == "ols"
    assert "`poisson` family" in diagnosis(by_poisson, Model(squares)).message
    assert "`negativebinomial`" in diagnosis(smf.negativebinomial("n ~ x", D).fit(disp=False), Glm(counts)).message
    assert "not been fitted" in diagnosis(smf.poisson("n ~ x", D), Glm(counts)).message


@question(points=1)
def model(data) -> Glm:
    return Glm(glm(data.n, data.x, data.z, family="poisson", offset=np.log(data.hours)))


@question(points=1)
def ratio(data, model) -> Number:
    return Number(np.exp(model.term(data.x).value))


@pytest.mark.parametrize(
    ("formula", "rows", "expected"),
    [
        ("n ~ x", D, "right"),
        ("n ~ x + z", D[10:], "right"),
        ("n ~ x", D[:20], "wrong"),
        ("I(n[::-1].values) ~ x", D, "wrong"),
    ],
)
def test_a_wrong_model_is_followed_if_it_was_a_real_attempt(formula, rows, expected):
    fit = smf.poisson(formula, rows).fit(disp=False)
    assert in_turn({"data": D}, (model, fit), (ratio, np.exp(fit.params.x))).outcome == expected
    assert in_turn({"data": D}, (model, fit), (ratio, fit.params.x)).outcome == "wrong"


def test_a_fit_that_cannot_be_made_says_why():
    with pytest.raises(ValueError, match="separate the outcomes"):
        glm(D.x > 1, D.x, family="binomial")
    with pytest.raises(ValueError, match="at most its trials"):
        glm(D.hits, D.x, family="binomial")
    with pytest.raises(ValueError, match='family="poisson"'):
        glm(D.n, D.x, family="Poison")
