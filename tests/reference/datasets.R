# Exports the example and test data from the R packages that publish them. Run from the project's root.
save <- function(frame, folder, name) write.csv(frame, file.path(folder, name), row.names = FALSE, na = "")
examples <- "resources/aucuba_resources/examples"
tests <- "tests/reference/data"

data(aSAH, package = "pROC")
aSAH$gos6 <- NULL
save(aSAH, examples, "asah.csv")

data(mayo, package = "survivalROC")
save(mayo, examples, "mayo.csv")

save(rbind(cbind(MASS::Pima.tr, set = "train"), cbind(MASS::Pima.te, set = "test")), examples, "pima.csv")
save(survival::pbc, tests, "pbc.csv")
save(survival::lung, tests, "lung.csv")
