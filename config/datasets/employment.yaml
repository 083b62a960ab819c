file: data/employment.csv
cases: women
description: They were married, and answered the Social Change in Canada survey in 1977.
source: >-
  Fox, J., & Weisberg, S. (2019). *An R companion to applied regression* (3rd ed.). Sage.
variables:
  partic:
    label: employment
    levels:
      not.work: not working
      parttime: working part-time
      fulltime: working full-time
    groups:
      not working: nonworkers
      working part-time: part-time workers
      working full-time: full-time workers
  hincome:
    label: husband’s income
    unit: dollars
  children:
    label: presence of children
    levels: {absent: no, present: yes}
    groups:
      no: women without children
      yes: women with children
