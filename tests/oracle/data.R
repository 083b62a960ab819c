# Writes data.json. Run from the checkout: Rscript tests/oracle/data.R
library(psych)

people <- read.csv("data/personality.csv")
scales <- list(agreeableness = paste0("A", 1:5), conscientiousness = paste0("C", 1:5), neuroticism = paste0("N", 1:5))
for (item in c("A1", "C4", "C5")) people[[item]] <- 7 - people[[item]]
for (name in names(scales)) {
  items <- people[scales[[name]]]
  people[[name]] <- ifelse(rowSums(!is.na(items)) >= 4, rowMeans(items, na.rm = TRUE), NA)
}
adults <- people[people$age >= 18, ]
kept <- adults[complete.cases(adults[names(scales)]), ]

summary_of <- function(x) {
  d <- describe(x, type = 2)
  list(n = d$n, mean = d$mean, sd = d$sd, median = d$median, min = d$min, max = d$max, skew = d$skew,
       kurtosis = d$kurtosis)
}
scale_of <- function(name) {
  c(summary_of(kept[[name]]), alpha = psych::alpha(na.omit(kept[scales[[name]]]))$total$raw_alpha)
}

jsonlite::write_json(list(
  rows = c(nrow(people), nrow(adults), nrow(kept)),
  descriptives = c(sapply(names(scales), scale_of, simplify = FALSE), list(age = summary_of(kept$age))),
  age_of_women = summary_of(kept$age[kept$gender == 2]),
  education_of_men = as.vector(table(kept$education[kept$gender == 1]))
), "tests/oracle/data.json", auto_unbox = TRUE, digits = 13, pretty = TRUE)
