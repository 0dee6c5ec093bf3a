# Sample attempts at the piecewise week, as students might write them.
# One with no `mistake` is another right way. Written ones are for the simulated class.

# %% question="upper_line"
upper_line = [1.6865 - 0.5602, 0.0328 + 0.0484]

# %% question="upper_line" mistake="differences"
upper_line = piecewise.params[["college", "educ:college"]]

# %% question="upper_line" mistake="same-intercept"
b0, b1, b2, b3 = piecewise.params
upper_line = [b0, b1 + b3]

# %% question="upper_line" mistake="b3-as-slope"
b0, b1, b2, b3 = piecewise.params
upper_line = [b0 + b2, b3]

# %% question="b3_meaning" mistake="upper-slope"
b3_meaning = "slope above 12"

# %% question="b3_meaning" mistake="gap"
b3_meaning = "Gap at 12"

# %% question="career"
career = smf.ols("log_wage ~ I(exper - 10) * I(exper <= 10)", wages).fit()

# %% question="career" mistake="knot-side"
wages["senior"] = (wages["exper"] >= 10).astype(int)
career = cw.fit("log_wage ~ exper * senior", wages)

# %% question="career" mistake="parallel"
wages["senior"] = (wages["exper"] > 10).astype(int)
career = cw.fit("log_wage ~ exper + senior", wages)

# %% question="career" mistake="no-indicator"
wages["senior"] = (wages["exper"] > 10).astype(int)
career = cw.fit("log_wage ~ exper + exper:senior", wages)

# %% question="senior_se"
senior_se = career.get_robustcov_results("HC3").t_test([0, 1, 0, 1]).sd

# %% question="senior_se" mistake="classical"
senior_se = cw.simple_trends(career, "exper", 10).loc["above 10", "se"]

# %% question="senior_se" mistake="of-b3"
senior_se = career.HC3_se.iloc[3]

# %% question="senior_se" mistake="lower-piece"
senior_se = career.HC3_se["exper"]

# %% question="four_years"
four_years = 38.4

# %% question="four_years" mistake="added"
four_years = 4 * cw.percent_change(b1 + b3)

# %% question="four_years" mistake="shortcut"
four_years = 100 * 4 * (b1 + b3)

# %% question="four_years" mistake="b3-as-slope"
four_years = cw.percent_change(4 * b3)

# %% question="linear"
workers["log_wage"] = np.log1p(workers["wage"])
linear = smf.ols("log_wage ~ educ", data=workers).fit()

# %% question="linear" mistake="raw-wage"
linear = cw.fit("wage ~ educ", workers)

# %% question="linear" mistake="no-plus-one"
workers["log_wage"] = np.log(workers["wage"])
linear = cw.fit("log_wage ~ educ", workers)

# %% question="linear" mistake="base-ten"
workers["log_wage"] = np.log10(workers["wage"] + 1)
linear = cw.fit("log_wage ~ educ", workers)

# %% question="piecewise"
workers["diploma"] = np.where(workers["educ"] > 11, 1, 0)
piecewise = smf.ols("np.log(wage + 1) ~ diploma + educ + educ:diploma", workers.sort_values("educ")).fit()

# %% question="piecewise" mistake="knot-side"
workers["diploma"] = (workers["educ"] > 12).astype(int)
piecewise = cw.fit("log_wage ~ educ * diploma", workers)

# %% question="piecewise" mistake="parallel"
workers["diploma"] = (workers["educ"] >= 12).astype(int)
piecewise = cw.fit("log_wage ~ educ + diploma", workers)

# %% question="piecewise" mistake="no-indicator"
workers["diploma"] = (workers["educ"] >= 12).astype(int)
piecewise = cw.fit("log_wage ~ educ + educ:diploma", workers)

# %% question="piecewise" mistake="joined"
piecewise = cw.fit("log_wage ~ educ + hinge(educ, 12)", workers)

# %% question="two_lines"
lower_fit = cw.fit("log_wage ~ educ", workers[workers["educ"] < 12])
upper_fit = cw.fit("log_wage ~ educ", workers[workers["educ"] >= 12])
two_lines = [float(f"{b:.3g}") for b in [*lower_fit.params, *upper_fit.params]]

# %% question="two_lines" mistake="coefficients"
two_lines = list(piecewise.params)

# %% question="two_lines" mistake="same-intercept"
b0, b1, b2, b3 = piecewise.params
two_lines = [b0, b1, b0, b1 + b3]

# %% question="two_lines" mistake="b3-as-slope"
b0, b1, b2, b3 = piecewise.params
two_lines = [b0, b1, b0 + b2, b3]

# %% question="two_lines" mistake="term-order"
first, second, third, fourth = cw.fit("log_wage ~ educ * I(educ >= 12)", workers).params
two_lines = [first, second, first + third, second + fourth]
b0, b1, b2, b3 = piecewise.params

# %% question="two_lines" mistake="height-at-knot"
b0, b1, b2, b3 = piecewise.params
two_lines = [b0, b1, b0 + b2 + 12 * (b1 + b3), b1 + b3]

# %% question="jump"
jump = cw.jump(piecewise, "educ", 12)["estimate"]

# %% question="jump"
jump = cw.fit("log_wage ~ I(educ - 12) * diploma", workers).params["diploma"]

# %% question="jump" mistake="b2-alone"
jump = piecewise.params["diploma"]

# %% question="jump" mistake="eleven-to-twelve"
before, after = piecewise.predict(pd.DataFrame({"educ": [11, 12], "diploma": [0, 1]}))
jump = after - before

# %% question="jump" mistake="at-eleven"
jump = cw.jump(piecewise, "educ", 11)["estimate"]

# %% question="jump" mistake="no-gap"
jump = cw.jump(cw.fit("log_wage ~ educ * I(educ > 11)", workers), "educ", 12)["estimate"]

# %% question="jump" mistake="reversed"
jump = (b0 + 12 * b1) - (b0 + b2 + 12 * (b1 + b3))

# %% question="residual_plot"
residual_plot = cw.plot_residuals(piecewise)
cw.plot_qq(piecewise);

# %% question="residual_plot" mistake="against-education"
fig, residual_plot = plt.subplots()
residual_plot.scatter(workers["educ"], piecewise.resid)
residual_plot.set(xlabel="Fitted values", ylabel="Residuals");

# %% question="residual_plot" mistake="against-observed"
fig, residual_plot = plt.subplots()
residual_plot.scatter(workers["log_wage"], piecewise.resid)
residual_plot.set(xlabel="Fitted values", ylabel="Residuals");

# %% question="residual_plot" mistake="other-model"
residual_plot = cw.plot_residuals(linear)

# %% question="robust_piecewise"
robust_piecewise = smf.ols("log_wage ~ educ * diploma", workers).fit(cov_type="HC3")

# %% question="robust_piecewise"
robust_piecewise = piecewise.get_robustcov_results("HC3")

# %% question="robust_piecewise" mistake="classical"
piecewise.get_robustcov_results("HC3")
robust_piecewise = piecewise

# %% question="robust_piecewise" mistake="hc1"
robust_piecewise = piecewise.get_robustcov_results()

# %% question="robust_piecewise" mistake="hc0"
robust_piecewise = cw.fit("log_wage ~ educ * diploma", workers, cov_type="HC0")

# %% question="change_p"
from scipy import stats

change_p = 2 * stats.t.sf(abs(piecewise.params.iloc[3] / piecewise.HC3_se.iloc[3]), 396)

# %% question="change_p" mistake="z-not-t"
change_p = smf.ols("log_wage ~ educ * diploma", workers).fit(cov_type="HC3").pvalues["educ:diploma"]

# %% question="change_p" mistake="classical"
change_p = piecewise.pvalues["educ:diploma"]

# %% question="change_p" mistake="indicator"
change_p = robust_piecewise.pvalues["diploma"]

# %% question="change_p" mistake="upper-trend"
change_p = cw.simple_trends(robust_piecewise, "educ", 12).loc["above 12", "p"]

# %% question="change_p" mistake="both-terms"
change_p = cw.compare(linear, piecewise)["p"].iloc[-1]

# %% question="conclusion" mistake="misread-test"
conclusion = "steeper" if change_p > 0.01 else "not shown to differ"

# %% question="conclusion" mistake="proved-equal"
conclusion = "exactly the same"

# %% question="percent_gain"
test = robust_piecewise.t_test("educ + educ:diploma = 0")
percent_gain = [100 * (np.exp(4 * b) - 1) for b in [test.effect[0], *test.conf_int()[0]]]

# %% question="percent_gain"
trend = cw.simple_trends(robust_piecewise, "educ", 12).iloc[1]
percent_gain = cw.percent_change(4 * (trend["slope"] + 1.96 * trend["se"] * np.array([0, -1, 1])))

# %% question="percent_gain"
rise = robust_piecewise.t_test([0, 4, 0, 4])
percent_gain = cw.percent_change(np.array([rise.effect[0], *rise.conf_int()[0]]))

# %% question="percent_gain" mistake="one-year"
percent_gain = cw.percent_change(cw.simple_trends(robust_piecewise, "educ", 12).iloc[1][["slope", "lower", "upper"]])

# %% question="percent_gain" mistake="added"
trend = cw.simple_trends(robust_piecewise, "educ", 12).iloc[1]
percent_gain = 4 * cw.percent_change(trend[["slope", "lower", "upper"]])

# %% question="percent_gain" mistake="classical"
trend = cw.simple_trends(piecewise, "educ", 12).iloc[1]
percent_gain = cw.percent_change(4 * trend[["slope", "lower", "upper"]])

# %% question="percent_gain" mistake="b3-as-slope"
change = cw.coefficients(robust_piecewise).loc["educ:diploma"]
percent_gain = cw.percent_change(4 * change[["estimate", "lower", "upper"]])

# %% question="percent_gain" mistake="no-covariance"
from scipy import stats

se = np.sqrt(robust_piecewise.bse["educ"] ** 2 + robust_piecewise.bse["educ:diploma"] ** 2)
margin = stats.t.ppf(0.975, 396) * se
percent_gain = cw.percent_change(4 * np.array([b1 + b3, b1 + b3 - margin, b1 + b3 + margin]))

# %% question="percent_gain" mistake="shortcut"
percent_gain = 400 * cw.simple_trends(robust_piecewise, "educ", 12).iloc[1][["slope", "lower", "upper"]]

# %% question="percent_gain" mistake="ratio"
percent_gain = np.exp(4 * cw.simple_trends(robust_piecewise, "educ", 12).iloc[1][["slope", "lower", "upper"]])

# %% question="pieces_plot"
fig, pieces_plot = plt.subplots()
for side, people in workers.groupby("diploma"):
    pieces_plot.scatter(people["educ"], people["log_wage"], alpha=0.3)
    pieces_plot.plot(people["educ"], piecewise.predict(people))
pieces_plot.set(xlabel="Years of education", ylabel="Log of wage + 1");

# %% question="pieces_plot"
grid = pd.DataFrame({"educ": np.linspace(2, 18, 100)})
grid["diploma"] = (grid["educ"] >= 12).astype(int)
fig, pieces_plot = plt.subplots()
pieces_plot.scatter(workers["educ"], workers["log_wage"], alpha=0.3)
pieces_plot.plot(grid["educ"], piecewise.predict(grid))
pieces_plot.set(xlabel="Years of education", ylabel="Log of wage + 1");

# %% question="pieces_plot" mistake="indicator-left-at-zero"
grid = pd.DataFrame({"educ": np.linspace(2, 18, 100), "diploma": 0})
fig, pieces_plot = plt.subplots()
pieces_plot.scatter(workers["educ"], workers["log_wage"], alpha=0.3)
pieces_plot.plot(grid["educ"], piecewise.predict(grid))
pieces_plot.set(xlabel="Years of education", ylabel="Log of wage + 1");

# %% question="pieces_plot" mistake="same-intercept"
low, high = np.array([2, 11]), np.array([12, 18])
fig, pieces_plot = plt.subplots()
pieces_plot.scatter(workers["educ"], workers["log_wage"], alpha=0.3)
pieces_plot.plot(low, b0 + b1 * low)
pieces_plot.plot(high, b0 + (b1 + b3) * high)
pieces_plot.set(xlabel="Years of education", ylabel="Log of wage + 1");

# %% question="pieces_plot" mistake="one-line"
pieces_plot = cw.plot_fit(linear, "educ")
pieces_plot.set(xlabel="Years of education", ylabel="Log of wage + 1");

# %% [markdown] question="interpretation"
# Below 12 years the line is $b_0 + b_1 x$, and from 12 it is $(b_0 + b_2) + (b_1 + b_3)x$. So $b_1$ is the slope without a diploma
# and $b_3$ is the extra slope with it. $b_0$ and $b_2$ are a height and a gap at zero years, where there is nobody. The
# residuals have no bend and the Q–Q plot is nearly straight, but the upper piece is more spread out, which could make the
# standard errors wrong.

# %% [markdown] question="interpretation"
# b1 is the effect of education and b3 is the effect for graduates. b2 is negative, so finishing school lowers your
# wage. The plots look fine.

# %% [markdown] question="write_up"
# I fitted separate lines to log(wage + 1) for 400 workers, below 12 years of education and from 12 on. The residuals were
# roughly normal but more spread out in the upper piece, so I used HC3 errors. The fitted slope was steeper after high school,
# where a year went with about 9% more wage + 1. The knot was chosen after seeing the data, and a survey cannot show cause.

# %% [markdown] question="write_up"
# The piecewise model was significant, t(396) = 1.10, p = .01. The slope after 12 years was significant and the slope before
# was not, so they differ. Each year of college causes wages to rise by 0.08%.
