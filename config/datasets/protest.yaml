file: data/protest.csv
cases: women
source: >-
  Garcia, D. M., Schmitt, M. T., Branscombe, N. R., & Ellemers, N. (2010). Women’s reactions to ingroup members who
  protest discriminatory treatment: The importance of beliefs about inequality and response appropriateness.
  *European Journal of Social Psychology, 40*(5), 733–745. <https://doi.org/10.1002/ejsp.644>
description: >-
  Each read about a lawyer who had been passed over for promotion in favor of a less qualified man, and who then
  stayed silent, protested for herself, or protested for women as a group.
variables:
  response:
    column: prot2
    label: condition
    description: the version that a woman read, with the two kinds of protest pooled
    assigned: true
    levels:
      0: silence
      1: protest
  sexism:
    label: perceived sexism
    description: the mean of the eight items of the Modern Sexism Scale, scored from 1 to 7
    range: [1, 7]
  appropriate:
    column: respappr
    label: perceived appropriateness
    description: the mean of four ratings, from 1 to 7, of how appropriate the lawyer’s response had been
    range: [1, 7]
  liking:
    description: the mean of six ratings of the lawyer, from 1 to 7
    range: [1, 7]
