# Writes regression.json: made-up data, and what R makes of them. Run it in this folder.
# Needs car, clubSandwich, jsonlite, lmtest and sandwich.
set.seed(20)
n <- 90
d <- data.frame(x = round(rnorm(n, 50, 10), 1), m = round(rexp(n) * 4, 1), s = rbinom(n, 1, 0.4))
d$z <- round(0.04 * d$x + rnorm(n), 2)
d$g <- factor(sample(c("a", "b", "c"), n, TRUE))
d$school <- c(14, sample(13, n - 1, TRUE, 1:13))
d$w <- round(runif(n, 0.5, 6), 2)
d$f <- sample(0:3, n, TRUE)
d$y <- round(with(d, 0.3 * x + z + 2 * (g == "b") + 0.05 * (x - 50) * m + rnorm(14)[school] + rnorm(n, sd = 3)), 2)

table_of <- function(b, se, df, level = 0.95) {
  margin <- qt((1 + level) / 2, df) * se
  lapply(seq_along(b), function(j) {
    list(b = b[[j]], se = se[[j]], p = 2 * pt(-abs(b / se), df)[[j]], ci = b[[j]] + c(-1, 1) * margin[[j]])
  })
}
with_covariance <- function(model, v, df = df.residual(model)) table_of(coef(model), sqrt(diag(v)), df)
wald <- function(model, v, names, df = df.residual(model)) {
  b <- coef(model)[names]
  f <- drop(b %*% solve(v[names, names], b)) / length(b)
  list(f = f, df = c(length(b), df), p = pf(f, length(b), df, lower.tail = FALSE))
}
compared <- function(small, large) {
  a <- anova(small, large)
  list(f = a$F[2], df = c(a$Df[2], a$Res.Df[2]), p = a$`Pr(>F)`[2])
}
levels_of_g <- c("gb", "gc")

model <- lm(y ~ x + z + g, d)
bp <- lmtest::bptest(model)
reset <- lmtest::resettest(model)
shapiro <- shapiro.test(resid(model))
cooks <- cooks.distance(model)
flagged <- head(order(-cooks)[sort(cooks, TRUE) > 4 / n], 10)
new <- data.frame(x = 55, z = 2, g = "c")
ordinary <- list(
  coefficients = with_covariance(model, vcov(model)),
  at_90 = table_of(coef(model), sqrt(diag(vcov(model))), df.residual(model), 0.9),
  hc3 = with_covariance(model, sandwich::vcovHC(model, "HC3")),
  trimmed = unname(coef(update(model, subset = -flagged))),
  part_x = cor(d$y, resid(lm(x ~ z + g, d))),
  partial_x = cor(resid(lm(y ~ z + g, d)), resid(lm(x ~ z + g, d))),
  beta_x = coef(lm(scale(y) ~ scale(x) + z + g, d))[[2]],
  subset = list(
    fit = list(r2 = summary(model)$r.squared, adj_r2 = summary(model)$adj.r.squared, see = sigma(model)),
    terms = list(g = compared(lm(y ~ x + z, d), model)),
    collinearity = lapply(car::vif(model)[, 1], function(vif) list(vif = vif)),
    means = list(g = sapply(levels(d$g), function(l) list(mean = mean(predict(model, transform(d, g = l)))), simplify = FALSE)),
    predictions = list(list(
      ci = predict(model, new, interval = "confidence")[2:3], pi = predict(model, new, interval = "prediction")[2:3]
    )),
    diagnostics = list(
      breusch_pagan = list(chi2 = bp$statistic[[1]], p = bp$p.value[[1]]),
      reset = list(f = reset$statistic[[1]], p = reset$p.value),
      shapiro = list(w = shapiro$statistic[[1]], p = shapiro$p.value),
      durbin_watson = lmtest::dwtest(model)$statistic[[1]],
      outlier = list(t = car::outlierTest(model)$rstudent[[1]])
    ),
    influence = list(flagged = as.character(flagged), cases = setNames(lapply(flagged, function(i) {
      list(studentized = rstudent(model)[[i]], leverage = hatvalues(model)[[i]], cooks = cooks[[i]], dffits = dffits(model)[[i]])
    }), flagged))
  )
)

robust <- function(model, v, df = df.residual(model)) {
  list(coefficients = with_covariance(model, v, df), g = wald(model, v, levels_of_g, df))
}
cr2 <- function(model, cluster) {
  v <- clubSandwich::vcovCR(model, cluster, "CR2")
  tests <- clubSandwich::coef_test(model, v)
  joint <- clubSandwich::Wald_test(model, clubSandwich::constrain_zero(levels_of_g), v, test = "HTZ")
  list(
    coefficients = with_covariance(model, v, tests[[grep("^df", names(tests))]]),
    g = list(f = joint$Fstat, df = c(2, joint$df_denom), p = joint$p_val)
  )
}
weighted <- update(model, weights = w)
long <- d[rep(seq_len(n), d$f), ]
repeated <- update(model, data = long)
errors <- list(
  hc3 = robust(model, sandwich::vcovHC(model, "HC3")),
  cr1 = robust(model, sandwich::vcovCL(model, d$school, "HC1"), 13),
  cr2 = cr2(model, d$school),
  precision = robust(weighted, vcov(weighted)),
  sampling = robust(weighted, sandwich::vcovHC(weighted, "HC3")),
  frequency = robust(repeated, vcov(repeated)),
  sampling_cr1 = robust(weighted, sandwich::vcovCL(weighted, d$school, "HC1"), 13),
  sampling_cr2 = cr2(weighted, d$school),
  frequency_cr2 = cr2(repeated, long$school)
)

# A simple slope is the coefficient of x once the moderator is centered at the chosen value.
slope_at <- function(value) coef(summary(lm(y ~ x * I(m - value) + z, d)))["x", ]
bounds <- sapply(list(c(-60, -6), c(-6, 20)), function(ends) uniroot(function(value) slope_at(value)[[4]] - 0.05, ends, tol = 1e-12, extendInt = "no")$root)
curve <- coef(lm(y ~ m + I(m^2), d))
probing <- list(
  at = lapply(c(2, 9), function(value) list(value = value, b = slope_at(value)[[1]], se = slope_at(value)[[2]])),
  johnson_neyman = bounds,
  turning_point = -curve[[2]] / (2 * curve[[3]])
)

interacted <- lm(y ~ (x + z) * g, d)
groups <- list(
  chow = compared(lm(y ~ x + z, d), interacted),
  differences = list(x = compared(lm(y ~ x + z * g, d), interacted)),
  groups = list(b = list(coefficients = list(x = list(b = coef(lm(y ~ x + z, d, g == "b"))[["x"]]))))
)

s <- cov(d[c("x", "z")])
diag(s) <- diag(s) * c(0.8, 1)
corrected <- unname(drop(solve(s, cov(d[c("x", "z")], d$y))))

shapiro_cases <- lapply(c(3, 4, 5, 6, 11, 12, 300), function(size) {
  values <- round(rexp(size), 3)
  test <- shapiro.test(values)
  list(values = values, w = test$statistic[[1]], p = test$p.value)
})

r2_cdf <- function(r2, rho2, n, k) {
  j <- 0:400000
  sum(dnbinom(j, (n - 1) / 2, 1 - rho2) * pbeta(r2, k / 2 + j, (n - k - 1) / 2))
}
r2_cases <- lapply(list(c(0.83, 45, 2), c(0.05, 30, 4), c(0.3, 20000, 10), c(0.995, 6, 1), c(0.001, 9000, 2)), function(case) {
  limit <- function(share) {
    excess <- function(rho2) r2_cdf(case[1], rho2, case[2], case[3]) - share
    if (excess(0) < 0) 0 else uniroot(excess, c(0, 0.9999), tol = 1e-10)$root
  }
  list(r2 = case[1], n = case[2], k = case[3], ci = c(limit(0.975), limit(0.025)))
})

jsonlite::write_json(
  list(
    data = as.list(d), ordinary = ordinary, errors = errors, probing = probing, groups = groups, corrected = corrected,
    shapiro = shapiro_cases, r2_intervals = r2_cases
  ),
  "regression.json", auto_unbox = TRUE, digits = I(12)
)
