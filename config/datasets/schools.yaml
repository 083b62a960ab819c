file: data/schools.csv
cases: students
description: >-
  They attended public and Catholic high schools in the United States, and took part in the High School and
  Beyond survey of 1982.
source: >-
  Raudenbush, S. W., & Bryk, A. S. (2002). *Hierarchical linear models: Applications and data analysis methods*
  (2nd ed.). Sage.
variables:
  School:
    label: school
  MathAch:
    label: mathematics achievement
    unit: points
  SES:
    label: SES
    description: a standardized index of the family’s socioeconomic status
  Sex:
    label: sex
    levels: {Female: female, Male: male}
    groups: {female: girls, male: boys}
  Sector:
    label: school sector
    levels: {Public: public, Catholic: Catholic}
    groups: {public: public school students, Catholic: Catholic school students}
