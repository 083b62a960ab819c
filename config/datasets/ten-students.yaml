file: data/ten-students.csv
cases: students
id: student
description: Each took a short multiple-choice quiz and a standardized exam. The scores are a classroom example of simple regression.
variables:
  quiz:
    label: quiz score
    unit: points
    type: numeric
  exam:
    label: exam score
    unit: points
