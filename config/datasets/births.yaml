file: data/births.csv
cases: infants
description: They were born at Baystate Medical Center in Springfield, Massachusetts, in 1986.
source: >-
  Hosmer, D. W., & Lemeshow, S. (1989). *Applied logistic regression*. Wiley.
variables:
  low:
    label: birth weight
    description: counted as low below 2,500 grams
    levels:
      0: normal
      1: low
  age:
    label: maternal age
    unit: years
  lwt:
    label: maternal weight
    unit: pounds
    description: the mother’s weight at her last menstrual period
  smoke:
    label: smoking during pregnancy
    levels:
      0: no
      1: yes
    groups: {no: infants of nonsmokers, yes: infants of smokers}
  ht:
    label: history of hypertension
    levels:
      0: no
      1: yes
    groups: {no: infants of normotensive mothers, yes: infants of hypertensive mothers}
