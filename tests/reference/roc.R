# Writes roc.json. Run from the project's root.
suppressMessages({ library(pROC); library(Hmisc) })
data(aSAH)
aSAH$wfns <- as.numeric(aSAH$wfns)
pbc <- survival::pbc
sets <- list(
  asah = with(aSAH, data.frame(y = outcome == "Poor", a = s100b, b = ndka, c = wfns, g = gender == "Male")),
  pbc = with(pbc, data.frame(y = status == 2, a = bili, b = chol, c = copper, g = sex == "m"))
)
curve <- function(d, marker) roc(d$y, d[[marker]], levels = c(FALSE, TRUE), direction = "<", quiet = TRUE)
figures <- c("threshold", "tp", "fp", "fn", "tn", "ppv", "npv", "accuracy", "lr_pos", "lr_neg")

one <- function(d, marker) {
  r <- curve(d, marker)
  best <- function(...) as.list(coords(r, "best", ret = figures, ...)[1, ])
  partial <- function(focus) sapply(c(FALSE, TRUE), function(standardised) suppressWarnings(
    c(auc(r, partial.auc = c(1, 0.7), partial.auc.focus = focus, partial.auc.correct = standardised))
  ))
  youden <- best()
  list(
    auc = c(auc(r)), se = sqrt(var(r)), wald = c(ci.auc(r))[-2], dxy = somers2(d[[marker]], d$y)[["Dxy"]],
    partial = list(specificity = partial("specificity"), sensitivity = partial("sensitivity")),
    youden = youden, closest = best(best.method = "closest.topleft"), cost = best(best.weights = c(4, 0.1)),
    sensitivity = c(binconf(youden$tp, youden$tp + youden$fn)), ppv = c(binconf(youden$tp, youden$tp + youden$fp))
  )
}

compared <- function(d) {
  paired <- function(first, second) {
    both <- d[complete.cases(d[c(first, second)]), ]
    test <- roc.test(curve(both, first), curve(both, second))
    c(test$statistic, test$p.value, test$conf.int)
  }
  pairs <- rbind(paired("a", "b"), paired("a", "c"), paired("b", "c"))
  curves <- lapply(c("a", "b", "c"), curve, d = na.omit(d))
  covariance <- outer(1:3, 1:3, Vectorize(function(i, j) if (i == j) var(curves[[i]]) else cov(curves[[i]], curves[[j]])))
  contrast <- cbind(1, -diag(2))
  gaps <- contrast %*% sapply(curves, auc)
  list(
    pairs = pairs, holm = p.adjust(pairs[, 2], "holm"),
    overall = c(t(gaps) %*% solve(contrast %*% covariance %*% t(contrast), gaps)),
    subgroup_z = unname(roc.test(curve(d[!d$g, ], "a"), curve(d[d$g, ], "a"))$statistic)
  )
}

resampled <- function(d) {
  set.seed(1)
  area <- function(marker) roc(d$y, d[[marker]], levels = c(FALSE, TRUE), direction = "<", partial.auc = c(1, 0.7))
  list(
    partial = c(ci.auc(area("a"), boot.n = 4000, boot.stratified = FALSE))[-2],
    partial_z = unname(roc.test(area("a"), area("b"), boot.n = 4000, boot.stratified = FALSE)$statistic),
    band = c(ci.se(curve(d, "a"), 0.7, boot.n = 4000, boot.stratified = FALSE))[-2]
  )
}

results <- lapply(sets, function(d) c(sapply(c("a", "b", "c"), one, d = d, simplify = FALSE), compared(d)))
results$resampled <- resampled(sets$asah)
results$cohort <- with(aSAH, list(
  mann_whitney = wilcox.test(age ~ outcome, exact = FALSE)$p.value, welch = t.test(age ~ outcome)$p.value,
  chi_square = chisq.test(gender, outcome, correct = FALSE)$p.value, fisher = fisher.test(wfns, outcome)$p.value,
  quartiles = unname(quantile(age[outcome == "Poor"], 1:3 / 4))
))
results$source <- sprintf("%s, pROC %s, Hmisc %s", R.version.string, packageVersion("pROC"), packageVersion("Hmisc"))
jsonlite::write_json(results, "tests/reference/roc.json", digits = 12, auto_unbox = TRUE, pretty = TRUE, na = "null")
