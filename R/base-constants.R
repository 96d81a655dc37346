# Every constant in the R code that decides a statistical result, with its reason. The defaults that
# users can change are the arguments of the exported functions; limits of size are in `limits`.
constants <- list(
  # `lags = "auto"` tries at most 10 lags, as is usual for a VAR. It takes no more than one lag for
  # every 10 rows, since that many first equations are lost, and no more than 512 regressors, since
  # the cost grows with their square.
  auto_lags = 10, rows_per_auto_lag = 10, auto_regressors = 512,

  # With inputs, up to 8 lags are tried, which can describe four resonances. Lags and delays are
  # chosen on up to 10,000 rows, since each candidate is fitted in full. An input that holds still
  # for its first 5 rows is taken to have done so before them.
  plant_lags = 8, searched_rows = 10000, resting_rows = 5,

  # A steady gain's interval takes 400 draws, which leaves 10 beyond each end. To see which gains of
  # a singular system are infinite, 1e-9 is added to the diagonal of its matrix.
  gain_draws = 400, steady_leak = 1e-9,

  # Residuals are tested against at most 200 delayed inputs, whose cost grows with their square.
  tested_inputs = 200,

  # In a closed loop the plant's memory is as accurate as that of any simulation.
  loop_tolerance = 1e-10,

  # Granger causality keeps the sender's memory to 1e-8. Drawn models keep it to 1e-3, with a third
  # of the states, which moves a band by far less than the chance of the draws does.
  granger_tolerance = 1e-8, drawn_granger_tolerance = 1e-3,

  # Least squares with k regressors is too noisy for intervals and tests below 1.5 k + 6 equations,
  # which leave k / 2 + 6 residual degrees of freedom. Inference then keeps the fit's shrinkage.
  unshrunk_rows_per_regressor = 1.5, unshrunk_spare_rows = 6,

  # fogs_compare() does without shrinkage from 10 rows for each channel. Least squares then adds
  # about a tenth to the variance of each estimate.
  compared_rows_per_channel = 10,

  # A period of the calendar is tried as a season if the data holds it 3 times. A band needs 8 of
  # the data's frequencies, which is twice the parameters of one channel.
  least_seasons = 3, least_band_frequencies = 8,

  # A common order's deviance is taken at 400 quantiles of the orders in its channels' profiles.
  # Given an order, the coefficients follow their linear regression on it, but only up to 3 standard
  # errors from its estimate: beyond that the Gaussian approximation fails.
  pooled_nodes = 400, linear_reach = 3,

  # With N equations, the error of the orders and of A adds under a tenth to a forecast's variance
  # up to N / 50 steps ahead, even at a unit root. So it gets the weight 0 there, which rises
  # linearly to 1 at N / 25 steps.
  nearby_horizon = 1 / 50,
  # That error is the mean over a 7 x 7 grid of nearby models, which is within a few percent of the
  # integral. One model's squared error is capped at 25 times the fit's own forecast variance, so
  # that no single one decides the mean.
  nearby_points = 7, most_nearby_variance = 25,
  # Where the data cannot tell the order from A[i, i], a normal prior with standard deviation 0.3
  # on each keeps the grid near the fit.
  nearby_deviation = 0.3,
  # Least squares underestimates the first lag, with a long lower tail. So the grid's A[i, i] is
  # raised by 1.8 times the mean bias. With less, intervals for short random walks cover too
  # seldom; with more, the 95% intervals for an AR(1) cover over 97%.
  nearby_bias = 1.8,
  # Above 32 channels, the nearby models' shocks are summed in 16 groups. That changes a variance by
  # a few percent.
  nearby_sources = 16,

  # A short record keeps a trend only if it looks large. Among random walks that get one, the
  # trend's mean square is about 2 sigma^2 / N, twice that of an unselected mean of N steps.
  chosen_trend = 2,

  # While on average half of a channel's noise variance is not explained by the others' noise, the
  # joint likelihood gains less than a factor of 2 in an order's variance. The one-pass profile then
  # still counts.
  unshared_noise = 0.5,

  # print() mentions a periodogram whose variance around the model's spectrum is 1.5 times that
  # under a true model. Intervals are then sqrt(1.5) times as wide.
  noted_dispersion = 1.5,

  # A root within 3 / N of z = 1 grows by at most exp(3) in N rows. Estimates of a stationary or
  # unit root fall that far inside the circle by chance.
  visible_growth = 3, slow_root = 1e-5,

  # Unions and minima over a confidence set use 16 orders in each of its pieces, and a deviance
  # curve 100 further steps over the range. Both curves are smooth at that scale.
  orders_per_piece = 16, curve_steps = 100,

  # Tests of coupling and draws of models look at the orders in the 99.9% confidence set. Orders
  # outside it have under 0.5% of the greatest likelihood.
  plausible_level = 0.999,

  # An order's standard error is that of the Gaussian with the same 95% interval, and a rival
  # minimum is named unless it is rejected at that level: the one that users read by default.
  usual_level = 0.95,

  # An order is weakly identified if its confidence set spans more than 0.3, which is over half of
  # the range of stationary long memory, 0 to 0.5.
  weak_width = 0.3,
  # A table names a gap in a confidence set from a width of 0.1. Narrower ones come and go with the
  # level, where the deviance runs close to its limit.
  named_gap = 0.1,

  # An order within 1e-4 of an end of its range prints as that end, and counts as on it. Windowed
  # fits say so if that is true of most orders; fewer are expected by chance in short windows.
  bound_distance = 1e-4, bound_share = 0.5,

  # Without coupling, a channel is stationary below this order.
  stationary_order = 0.5,

  # The portmanteau test looks 10 lags past the fit's, but at most one for every 5 equations, beyond
  # which its chi-squared distribution fails.
  whiteness_lags = 10, rows_per_whiteness_lag = 5,

  # Robust variances divide a squared error by 1 - leverage, but by at least 0.01, so that a row
  # that is fitted exactly adds no rounding error. They differentiate in the order by a step of
  # 1e-5, the square root of the memory filter's accuracy.
  least_residual_share = 0.01, order_step = 1e-5,

  # Robust variances use the errors' first 20 autocorrelations, where those pass 2.5 standard
  # errors. Smaller ones would add more noise than they correct.
  autocorrelation_lags = 20, autocorrelation_errors = 2.5,

  # Noise below 1e-8 of a channel's mean or drift is rounding error in the moments.
  noiseless_share = 1e-8,

  # Tolerances of rank, each a little above the rounding error of its matrix: the correlations of
  # the noise, an integrated information matrix, and one sender's covariance over its lags.
  noise_rank = 1e-10, information_rank = 1e-12, covariance_rank = 1e-14,

  # A refit that agrees with stored coefficients to 1e-4 found the same minimum. The search for the
  # orders is about a hundred times as precise.
  same_estimate = 1e-4,

  # Welch's estimate takes segments of an eighth of the rows, so that it averages 15 of them. Below
  # 16 rows a segment resolves nothing. Over 2,048 rows, or 400,000 in all, a plot shows no gain.
  welch_parts = 8, welch_rows = 2048, least_welch_rows = 16, welch_total = 409600,
  # The plot of a fit must reach the low frequencies, where memory shows. So it takes longer
  # segments, and averages neighbouring frequencies instead.
  plotted_parts = 2, plotted_rows = 8192
)

# How to tell jitter in a column of times from a hole, that is, from missing rows. Lengths are in
# units of the usual step between rows.
clock_rules <- list(
  # A clock is steady if no step falls short of the usual one by this much.
  steady = 0.4,
  # On a steady clock, a step of `hole` or more is a hole. On any other it takes
  # `noisy_hole * (1 + j)`, where j is the most by which a step falls short.
  hole = 1.6, noisy_hole = 3,
  # Jitter cancels over `span` rows, and uneven sampling does not: Poisson times give an error of
  # sqrt(20) = 4.5 there, and the clocks of real recorders less than 2.
  span = 20, span_error = 2.5,
  # Jitter moves a row, and a dropout lasts, less than this many steps.
  near = 100,
  # Rounding is told from lost rows only if it changes this share of the steps.
  rounded = 0.02
)
