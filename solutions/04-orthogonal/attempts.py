# Sample attempts at the orthogonal week, as students might write them.
# One with no `mistake` is another right way. Written ones are for the simulated class.

# %% question="cubic_vif"
cubic_vif = 1 / (1 - smf.ols("educ ~ I(educ**2) + I(educ**3)", wages).fit().rsquared)

# %% question="cubic_vif" mistake="square-only"
cubic_vif = 1 / (1 - wages["educ"].corr(wages["educ"] ** 2) ** 2)

# %% question="cubic_vif" mistake="other-term"
cubic_vif = cw.vif(cw.fit("log_wage ~ educ + I(educ**2) + I(educ**3)", wages)).iloc[1]

# %% question="age_curve"
age_curve = sm.OLS(wages["log_wage"], sm.add_constant(cw.poly(wages["age"], 2))).fit()

# %% question="age_curve" mistake="raw"
age_curve = cw.fit("log_wage ~ age + I(age**2)", wages)

# %% question="age_curve" mistake="centred"
age_curve = cw.fit("log_wage ~ center(age) + I(center(age)**2)", wages)

# %% question="age_gain"
age_gain = age_curve.rsquared - cw.fit("log_wage ~ age", wages).rsquared

# %% question="age_gain" mistake="sum-of-squares"
age_gain = age_curve.params.iloc[2] ** 2

# %% question="age_gain" mistake="residual"
age_gain = age_curve.params.iloc[2] ** 2 / age_curve.ssr

# %% question="age_gain" mistake="whole-r2"
age_gain = age_curve.rsquared

# %% question="bend_contrast"
bend_contrast = 2 * 9 - 7.5 - 2 * 6.5 - 6 + 2 * 6

# %% question="bend_contrast" mistake="linear-codes"
bend_contrast = -2 * 9 - 7.5 + 6 + 2 * 6

# %% question="bend_contrast" mistake="coefficient"
study = cw.contrast_codes(5).assign(mean=[9.0, 7.5, 6.5, 6.0, 6.0])
bend_contrast = cw.fit("mean ~ quadratic", study).params["quadratic"]

# %% question="wage_lack"
wage_lack = cw.fit("log_wage ~ C(educ)", wages).compare_f_test(cw.fit("log_wage ~ educ", wages))[0]

# %% question="wage_lack" mistake="any-difference"
wage_lack = cw.fit("log_wage ~ C(educ)", wages).fvalue

# %% question="wage_lack" mistake="of-quadratic"
wage_lack = cw.lack_of_fit(raw)["f"]

# %% question="raw_cubic"
raw_cubic = cw.fit("log(wage + 1) ~ poly(exper, 3, raw=True)", workers)

# %% question="raw_cubic"
workers["exper2"] = workers["exper"] ** 2
workers["exper3"] = workers["exper"] ** 3
raw_cubic = smf.ols("np.log1p(wage) ~ exper + exper2 + exper3", workers).fit()

# %% question="raw_cubic" mistake="raw-wage"
raw_cubic = cw.fit("wage ~ exper + I(exper**2) + I(exper**3)", workers)

# %% question="raw_cubic" mistake="no-plus-one"
raw_cubic = cw.fit("log(wage) ~ exper + I(exper**2) + I(exper**3)", workers)

# %% question="raw_cubic" mistake="no-square"
raw_cubic = cw.fit("log(wage + 1) ~ exper + I(exper**3)", workers)

# %% question="raw_cubic" mistake="orthogonal"
raw_cubic = cw.fit("log(wage + 1) ~ poly(exper, 3)", workers)

# %% question="linear_vif"
linear_vif = 1 / (1 - smf.ols("exper ~ I(exper**2) + I(exper**3)", workers).fit().rsquared)

# %% question="linear_vif" mistake="one-correlation"
r = workers["exper"].corr(workers["exper"] ** 2)
linear_vif = 1 / (1 - r**2)

# %% question="linear_vif" mistake="model-r2"
linear_vif = 1 / (1 - raw_cubic.rsquared)

# %% question="linear_vif" mistake="tolerance"
linear_vif = 1 - smf.ols("exper ~ I(exper**2) + I(exper**3)", workers).fit().rsquared

# %% question="linear_vif" mistake="other-term"
linear_vif = cw.vif(raw_cubic).iloc[1]

# %% question="centred_cubic"
workers["c"] = workers["exper"] - workers["exper"].mean()
centred_cubic = smf.ols("np.log(wage + 1) ~ c + I(c**3) + I(c**2)", workers).fit()

# %% question="centred_cubic" mistake="powers-first"
centred_cubic = cw.fit("log(wage + 1) ~ center(exper) + center(exper**2) + center(exper**3)", workers)

# %% question="centred_cubic" mistake="linear-only"
centred_cubic = cw.fit("log(wage + 1) ~ center(exper) + I(exper**2) + I(exper**3)", workers)

# %% question="centred_cubic" mistake="standardised"
centred_cubic = cw.fit("log(wage + 1) ~ poly(standardize(exper), 3, raw=True)", workers)

# %% question="orthogonal_cubic"
from curvework import poly

orthogonal_cubic = smf.ols("np.log1p(wage) ~ poly(exper, 3)", workers).fit()

# %% question="orthogonal_cubic" mistake="raw"
orthogonal_cubic = cw.fit("log(wage + 1) ~ poly(exper, 3, raw=True)", workers)

# %% question="orthogonal_cubic" mistake="qr-signs"
q, r = np.linalg.qr(np.vander(workers["exper"].astype(float), 4, increasing=True))
workers[["q1", "q2", "q3"]] = q[:, 1:]
orthogonal_cubic = cw.fit("log(wage + 1) ~ q1 + q2 + q3", workers)

# %% question="orthogonal_cubic" mistake="degree-two"
orthogonal_cubic = cw.fit("log(wage + 1) ~ poly(exper, 2)", workers)

# %% question="r2_steps"
r2 = [cw.fit(f"log(wage + 1) ~ poly(exper, {degree})", workers).rsquared for degree in (1, 2, 3)]
r2_steps = [r2[0], r2[1] - r2[0], r2[2] - r2[1]]

# %% question="r2_steps" mistake="running-total"
r2_steps = [cw.fit(f"log(wage + 1) ~ poly(exper, {degree})", workers).rsquared for degree in (1, 2, 3)]

# %% question="r2_steps" mistake="sums-of-squares"
r2_steps = orthogonal_cubic.params.iloc[1:] ** 2

# %% question="r2_steps" mistake="residual"
r2_steps = orthogonal_cubic.params.iloc[1:] ** 2 / orthogonal_cubic.ssr

# %% question="r2_steps" mistake="each-entered-last"
from statsmodels.stats.anova import anova_lm

r2_steps = anova_lm(raw_cubic, typ=2)["sum_sq"].iloc[:3] / raw_cubic.centered_tss

# %% question="mean_slope_t"
m = workers["exper"].mean()
mean_slope_t = raw_cubic.t_test([0, 1, 2 * m, 3 * m**2]).tvalue.item()

# %% question="mean_slope_t" mistake="slope-at-zero"
mean_slope_t = raw_cubic.tvalues.iloc[1]

# %% question="mean_slope_t" mistake="overall-trend"
mean_slope_t = orthogonal_cubic.tvalues.iloc[1]

# %% question="mean_slope_t" mistake="coefficient"
mean_slope_t = centred_cubic.params.iloc[1]

# %% question="career_plot"
grid = pd.DataFrame({"exper": np.linspace(workers["exper"].min(), workers["exper"].max(), 100)})
fig, career_plot = plt.subplots()
career_plot.scatter(workers["exper"], np.log(workers["wage"] + 1), alpha=0.3)
career_plot.plot(grid["exper"], orthogonal_cubic.predict(grid), color="black")
career_plot.set(xlabel="Years of experience", ylabel="Log of wage + 1");

# %% question="career_plot" mistake="new-basis"
grid = np.linspace(workers["exper"].min(), workers["exper"].max(), 100)
b = orthogonal_cubic.params.to_numpy()
fig, career_plot = plt.subplots()
career_plot.scatter(workers["exper"], np.log(workers["wage"] + 1), alpha=0.3)
career_plot.plot(grid, b[0] + cw.poly(grid, 3) @ b[1:], color="black")
career_plot.set(xlabel="Years of experience", ylabel="Log of wage + 1");

# %% question="career_plot" mistake="years-in-orthogonal"
grid = np.linspace(workers["exper"].min(), workers["exper"].max(), 100)
b0, b1, b2, b3 = orthogonal_cubic.params
fig, career_plot = plt.subplots()
career_plot.scatter(workers["exper"], np.log(workers["wage"] + 1), alpha=0.3)
career_plot.plot(grid, b0 + b1 * grid + b2 * grid**2 + b3 * grid**3, color="black")
career_plot.set(xlabel="Years of experience", ylabel="Log of wage + 1");

# %% question="career_plot" mistake="column-on-x"
x = orthogonal_cubic.model.exog[:, 1]
fig, career_plot = plt.subplots()
career_plot.scatter(x, orthogonal_cubic.model.endog, alpha=0.3)
career_plot.plot(x, orthogonal_cubic.fittedvalues, color="black")
career_plot.set(xlabel="Years of experience", ylabel="Log of wage + 1");

# %% question="trend_model"
table = {"linear": [-2, -1, 0, 1, 2], "quadratic": [2, -1, -2, -1, 2], "cubic": [-1, 2, 0, -2, 1], "quartic": [1, -4, 6, -4, 1]}
for name, weights in table.items():
    riders[name] = riders["time"].map(dict(zip([0, 5, 10, 15, 20], weights)))
trend_model = smf.ols("rating ~ linear + quadratic + cubic + quartic", riders).fit()

# %% question="trend_model" mistake="three-trends"
coded = riders.join(cw.contrast_codes(riders["time"]), on="time")
trend_model = cw.fit("rating ~ linear + quadratic + cubic", coded)

# %% question="trend_model" mistake="indicators"
trend_model = cw.fit("rating ~ C(time)", riders)

# %% question="trend_model" mistake="unit-length"
trend_model = cw.fit("rating ~ poly(time, 4)", riders)

# %% question="quadratic_f"
steps = [cw.fit(f"rating ~ {terms}", riders) for terms in ("time", "poly(time, 2)", "C(time)")]
quadratic_f = cw.compare(*steps)["f"].iloc[1]

# %% question="quadratic_f" mistake="own-error"
quadratic_f = cw.fit("rating ~ time + I(time**2)", riders).tvalues.iloc[2] ** 2

# %% question="quadratic_f" mistake="t-not-squared"
quadratic_f = abs(trend_model.tvalues["quadratic"])

# %% question="quadratic_f" mistake="lack-of-fit"
quadratic_f = trend_model.compare_f_test(cw.fit("rating ~ time", riders))[0]

# %% question="lack_of_fit_f"
lack_of_fit_f = (trend_model.tvalues[["quadratic", "cubic", "quartic"]] ** 2).mean()

# %% question="lack_of_fit_f" mistake="any-difference"
lack_of_fit_f = cw.fit("rating ~ C(time)", riders).fvalue

# %% question="lack_of_fit_f" mistake="slope"
lack_of_fit_f = cw.fit("rating ~ time", riders).fvalue

# %% question="lack_of_fit_f" mistake="four-groups"
line = cw.fit("rating ~ time", riders)
lack_of_fit_f = ((line.ssr - trend_model.ssr) / 2) / (trend_model.ssr / trend_model.df_resid)

# %% question="verdict" mistake="misread-test"
p = cw.lack_of_fit(cw.fit("rating ~ time", riders))["p"]
verdict = "a line is not ruled out" if p < 0.05 else "they are not on a line"

# %% question="verdict" mistake="proved-straight"
verdict = "they are on a line"

# %% question="verdict" mistake="named-a-shape"
verdict = "They are on a quadratic."

# %% question="raw_cubic" mistake="no-cube"
raw_cubic = cw.fit("log(wage + 1) ~ exper + I(exper**2)", workers)

# %% question="centred_cubic" mistake="divided-by-sd"
workers["z"] = (workers["exper"] - workers["exper"].mean()) / workers["exper"].std()
centred_cubic = cw.fit("log(wage + 1) ~ z + I(z**2) + I(z**3)", workers)

# %% question="trend_model" mistake="poly-coding"
trend_model = smf.ols("rating ~ C(time, Poly)", riders).fit()

# %% question="quadratic_f"
# t as the summary prints it, unless it is so small that three decimals say too little.
t = trend_model.tvalues["quadratic"]
quadratic_f = (round(t, 3) if t**2 > 0.1 else t) ** 2

# %% [markdown] question="write_up"
# I regressed log(wage + 1) on an orthogonal cubic in experience for 400 workers. The quadratic term was negative and clearly
# significant: wages rise early and then level off. The raw linear term is the slope at zero years, so its t differs, but the
# cube adds the same thing in either basis. The riders' ratings fell fastest at first. Neither of my tests can show a floor.

# %% [markdown] question="write_up"
# Orthogonal polynomials remove collinearity, so they fit better than raw ones. Each year of experience raises log wages by
# about 1. The lack-of-fit test was not significant, F(3, 35) = 4.10, p = .30, which proves that the ratings follow a line.
