file: data/absence.csv
cases: pupils
description: They went to school in Walgett, New South Wales, where their attendance was recorded.
source: >-
  Aitkin, M. (1978). The analysis of unbalanced cross-classifications. *Journal of the Royal Statistical Society:
  Series A, 141*, 195–223.
variables:
  Days:
    label: number of absences
    description: the number of days missed in one school year
  Age:
    label: school level
    levels:
      F0: primary
      F1: first form
      F2: second form
      F3: third form
    reference: first form
    groups:
      primary: primary pupils
      first form: first-formers
      second form: second-formers
      third form: third-formers
  Sex:
    label: sex
    levels:
      F: girls
      M: boys
  Lrn:
    label: learner status
    levels:
      AL: average
      SL: slow
    groups:
      average: average learners
      slow: slow learners
